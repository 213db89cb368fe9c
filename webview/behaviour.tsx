import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { BehaviourPanel, GivenAnswer, Progress } from '../extension/compare/sheet';
import { EntryView, OfferButton } from './cells';
import { send } from './host';
import { Questions } from './question';
import { TryBox } from './try-box';

interface Props {
  panel: BehaviourPanel;
  progress?: Progress;
  /** Why the last expression gave no result. */
  problem?: string;
}

export function Behaviour({ panel, progress, problem }: Props): JSX.Element {
  const { summary, run, groups, notRun, notes, questions, answers, mend, box } = panel;
  const hadFocus = useRef(false);
  // An answer removes the button that gave it, and the keyboard must not be left nowhere.
  useEffect(() => {
    if (hadFocus.current && document.hasFocus() && document.activeElement === document.body) focusBehaviour();
  });
  const isSearching = progress?.isSearch === true;
  return (
    <section
      class="behaviour"
      aria-labelledby="behaviour"
      onFocusIn={() => (hadFocus.current = true)}
      onFocusOut={({ target }) => queueMicrotask(() => (hadFocus.current = !(target as Element).isConnected))}
    >
      <div class="lead">
        <h2 id="behaviour" tabIndex={-1}>
          Behaviour
        </h2>
        <p role="status">{isSearching ? 'Looking for inputs on which they differ…' : summary}</p>
        {!progress && <OfferButton offer={run} />}
        {progress && (
          <button class="button" onClick={() => send({ kind: 'cancel-probes' })}>
            Cancel
          </button>
        )}
      </div>
      {isSearching && <Findings progress={progress} />}
      {!isSearching && (questions.length + answers.length > 0 || box) && (
        <div class="panes">
          {questions.length + answers.length > 0 && (
            <div class="asking">
              {mend && (
                <div class="card mend" role="alert">
                  <h3 tabIndex={-1}>No candidate satisfies all your answers.</h3>
                  <p>Refining hands your answers to a language model, with the candidate that comes nearest.</p>
                  <div class="buttons">
                    {mend.map((offer) => (
                      <OfferButton key={offer.label} offer={offer} />
                    ))}
                  </div>
                </div>
              )}
              {questions.length > 0 && <Questions key={questions[0]?.id} questions={questions} />}
              {answers.length > 0 && <Answers answers={answers} isLast={questions.length === 0 && !mend} />}
              {panel.finish && (
                <div class="buttons">
                  <OfferButton offer={panel.finish} />
                </div>
              )}
            </div>
          )}
          {box && (
            <div class="facts">
              <ul class="groups" aria-label="The candidates, grouped by behaviour">
                {groups.map(({ names, verdict }) => (
                  <li key={names.join()} class={verdict?.sign && verdict.tone}>
                    <span class="names">{names.join(', ')}</span>
                    {verdict && <EntryView entry={verdict} />}
                  </li>
                ))}
                {notRun.map(({ names, cause }) => (
                  <li key={cause} class="missing">
                    <span class="names">{names.join(', ')}</span>
                    <EntryView entry={{ text: `could not run: ${cause}`, sign: '○', tone: 'quiet' }} />
                  </li>
                ))}
              </ul>
              <TryBox box={box} status={progress?.status} problem={problem} />
              {notes.map((note) => (
                <p key={note} class="note">
                  {note}
                </p>
              ))}
            </div>
          )}
        </div>
      )}
    </section>
  );
}

/** On a heading and not on an option, so that a key that is held down answers nothing. */
export function focusBehaviour(): void {
  (document.querySelector<HTMLElement>('.behaviour .card h3') ?? document.getElementById('behaviour'))?.focus();
}

function Findings({ progress: { status, found } }: { progress: Progress }): JSX.Element {
  return (
    <div class="searching">
      <div class="busy" role="progressbar" aria-label="Running probes" />
      <p class="note">{status}</p>
      <div role="log" aria-label="Differences found so far">
        {found.map((line) => (
          <p key={line}>
            <samp>{line}</samp>
          </p>
        ))}
      </div>
    </div>
  );
}

function Answers({ answers, isLast }: { answers: readonly GivenAnswer[]; isLast: boolean }): JSX.Element {
  return (
    <div class={isLast ? 'card answers' : 'answers'}>
      <h3 tabIndex={-1}>{isLast ? 'No question is left. You answered:' : 'You answered:'}</h3>
      <ul>
        {answers.map(({ id, code, given, said }) => (
          <li key={id}>
            <span title={[...given, code].join('\n')}>
              <samp>{code}</samp> <span aria-hidden="true">→</span>{' '}
              <strong>{said.isCode ? <samp>{said.text}</samp> : said.text}</strong>
            </span>
            <button
              class="link"
              aria-label={`Take Back the answer on ${code}`}
              onClick={({ detail }) => detail < 2 && send({ kind: 'answer', question: id, option: null })}
            >
              Take Back
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
