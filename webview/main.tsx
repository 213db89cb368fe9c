import { render, type JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { PROBES, type Progress, type Sheet, type ToPage } from '../extension/compare/sheet';
import { Behaviour, focusBehaviour } from './behaviour';
import { OfferButton } from './cells';
import { Tray } from './choice';
import { send, useKept } from './host';
import { Table } from './table';

function Page(): JSX.Element {
  const [sheet, setSheet] = useState<Sheet>();
  const [wanted, setWanted] = useState<{ reveal?: string }>();
  const [ticked, setTicked] = useKept('chosen', []);
  const [checked, setChecked] = useState<{ hunks: string[]; warnings: string[] }>();
  const [progress, setProgress] = useState<Progress>();
  const [problem, setProblem] = useState<string>();
  useEffect(() => {
    addEventListener('message', ({ data }: MessageEvent<ToPage>) => {
      if (data.kind === 'sheet') {
        setSheet(data.sheet);
        setWanted(data);
        setProgress(data.progress);
      } else if (data.kind === 'progress') setProgress(data.progress);
      else if (data.kind === 'tried') setProblem(data.problem);
      else if (data.kind === 'warnings') setChecked(data);
      else setTicked([]);
    });
    send({ kind: 'ready' });
  }, []);
  useEffect(() => {
    if (wanted?.reveal === PROBES) focusBehaviour();
    else if (wanted?.reveal) document.querySelector(`[data-section="${CSS.escape(wanted.reveal)}"]`)?.scrollIntoView();
  }, [wanted]);

  const all = useMemo(() => new Map(sheet?.hunks.map((hunk) => [hunk.key, hunk])), [sheet]);
  // A hunk is known by its content, so a tick on one that has since changed lapses.
  const chosen = useMemo(() => ticked.filter((key) => all.has(key)), [ticked, all]);
  useEffect(() => {
    if (chosen.length > 0) send({ kind: 'chose', hunks: chosen });
  }, [chosen]);

  if (!sheet) return <main class="waiting">Reading the candidates…</main>;
  const choice = { all, chosen, set: setTicked };
  const isCurrent = JSON.stringify(checked?.hunks) === JSON.stringify(chosen);
  return (
    <>
      <main style={{ '--columns': sheet.columns.length }}>
        <div class="sheet">
          <Intro sheet={sheet} />
          {sheet.behaviour && <Behaviour panel={sheet.behaviour} progress={progress} problem={problem} />}
          {sheet.columns.length > 0 && <Table sheet={sheet} choice={choice} />}
        </div>
      </main>
      <Tray choice={choice} warnings={isCurrent && checked ? checked.warnings : []} />
    </>
  );
}

function Intro({ sheet }: { sheet: Sheet }): JSX.Element {
  const { title, issue, summary, notes, offers } = sheet;
  return (
    <header>
      <div>
        <h1>{title}</h1>
        <p role="status">{summary}</p>
        {notes.map((note) => (
          <p key={note} class="note">
            {note}
          </p>
        ))}
        {issue && (
          <details>
            <summary>The issue in full</summary>
            <pre>{issue}</pre>
          </details>
        )}
      </div>
      <div class="buttons">
        {offers.map((offer) => (
          <OfferButton key={offer.label} offer={offer} />
        ))}
      </div>
    </header>
  );
}

render(<Page />, document.body);
