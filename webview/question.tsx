import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ShownQuestion } from '../extension/compare/sheet';
import { OfferButton } from './cells';
import { send } from './host';

/** One at a time, the most telling first. */
export function Questions({ questions }: { questions: readonly ShownQuestion[] }): JSX.Element | null {
  const [shownId, show] = useState<string>();
  const at = Math.max(
    0,
    questions.findIndex(({ id }) => id === shownId),
  );
  const question = questions[at];
  if (!question) return null;
  const { id, prompt, given, code, base, options, allowsNone, script, inFull, open } = question;
  const answer = (option: string): void => send({ kind: 'answer', question: id, option });
  // The next question takes this one's place at once, and must not get the second half of a double click.
  const onClick = (option: string) => (event: MouseEvent) => event.detail < 2 && answer(option);
  const onKeyDown = ({ key, repeat, ctrlKey, metaKey, altKey }: KeyboardEvent): void => {
    if (!(repeat || ctrlKey || metaKey || altKey) && options.some((option) => option.id === key)) answer(key);
  };
  return (
    <div class="card question" role="group" aria-labelledby="question" onKeyDown={onKeyDown}>
      <div class="lead">
        <h3 id="question" tabIndex={-1}>
          {prompt}
        </h3>
        {questions.length > 1 && (
          <>
            <small>
              {at + 1} of {questions.length}
            </small>
            <button class="link" onClick={() => show(questions[(at + 1) % questions.length]?.id)}>
              Next Question
            </button>
          </>
        )}
      </div>
      <pre class="code">
        {given.length > 0 && <span class="quiet">{`${given.join('\n')}\n`}</span>}
        <strong>{code}</strong>
      </pre>
      {!options.some(({ isAsBefore }) => isAsBefore) && (
        <p class="note">
          Before: <samp>{base}</samp>
        </p>
      )}
      <div class="options">
        {options.map((option) => (
          <button key={`${id} ${option.id}`} class="option" aria-keyshortcuts={option.id} onClick={onClick(option.id)}>
            <span class="rank">{option.id}</span>
            <span class="outcome">
              <samp>{option.outcome}</samp> {option.isAsBefore && <span class="badge">as before</span>}
              {option.message && <small class="message">{option.message}</small>}
            </span>{' '}
            <small>{option.names.join(', ')}</small>
          </button>
        ))}
      </div>
      <div class="buttons" key={id}>
        {allowsNone && (
          <button class="button" onClick={onClick('none')}>
            None of These
          </button>
        )}
        <button class="button" onClick={onClick('any')}>
          Does Not Matter
        </button>
        {open && <OfferButton offer={open} />}
        {script && <Folded label="The whole script" text={script} />}
        {inFull && <Folded label="The outcomes in full" text={inFull} />}
      </div>
    </div>
  );
}

function Folded({ label, text }: { label: string; text: string }): JSX.Element {
  return (
    <details>
      <summary>{label}</summary>
      <pre class="code">{text.trimEnd()}</pre>
    </details>
  );
}
