import type { JSX } from 'preact';
import { LONGEST_EXPRESSION, type BehaviourPanel } from '../extension/compare/sheet';
import { send, useKept } from './host';

const MOST_LINES = 8;

interface Props {
  box: NonNullable<BehaviourPanel['box']>;
  /** Present while an expression runs. */
  status?: string;
  problem?: string;
}

export function TryBox({ box: { example, tried }, status, problem }: Props): JSX.Element {
  const [expression, setExpression] = useKept('expression', '');
  const isRunning = status !== undefined;
  const submit = (event: Event): void => {
    event.preventDefault();
    if (expression.trim() && !isRunning) send({ kind: 'try', expression });
  };
  return (
    <div class="try">
      <label for="expression">Try an expression on all candidates</label>
      <div class="buttons">
        <textarea
          id="expression"
          rows={Math.min(MOST_LINES, expression.split('\n').length)}
          maxLength={LONGEST_EXPRESSION}
          spellcheck={false}
          placeholder={example}
          title="Imports are added for you. Enter runs it, and Shift+Enter starts a new line."
          value={expression}
          onInput={({ currentTarget }) => setExpression(currentTarget.value)}
          onKeyDown={(event) => event.key === 'Enter' && !event.shiftKey && !event.isComposing && submit(event)}
        />
        <button class="button" aria-disabled={isRunning} onClick={submit}>
          Try
        </button>
      </div>
      <div role="status">
        {isRunning ? (
          <p class="note">{status || 'Starting'}…</p>
        ) : problem !== undefined ? (
          <p class="bad">
            <span class="sign" aria-hidden="true">
              ✗
            </span>{' '}
            {problem}
          </p>
        ) : (
          tried && (
            <p>
              All are alike on <samp>{tried.code}</samp> <span aria-hidden="true">→</span>{' '}
              <strong>
                <samp>{tried.outcome}</samp>
              </strong>{' '}
              {tried.message && <small>{tried.message} </small>}
              <small>
                (
                {tried.base === undefined ? (
                  'as before'
                ) : (
                  <>
                    before: <samp>{tried.base}</samp>
                  </>
                )}
                )
              </small>{' '}
              <button class="link" onClick={() => send({ kind: 'answer', question: tried.id, option: 'none' })}>
                That Is Wrong
              </button>
            </p>
          )
        )}
      </div>
    </div>
  );
}
