/** The caller's input cannot be used. The message names the cause and is safe to show as it is. */
export declare class InputError extends Error {
	name: string;
}
type FileMode = "100644" | "100755" | "120000";
declare const SUBMODULE = "160000";
interface HunkLine {
	kind: " " | "+" | "-";
	/** Without its line feed. A carriage return before it stays. */
	text: string;
	noNewline?: true;
}
interface Shortfall {
	old: number;
	new: number;
	/** Nothing follows the hunk. */
	isAtEnd: boolean;
}
interface Hunk {
	/** Where the hunk claims to start in the old file. Absent after a bare `@@` and in formats without numbers. */
	oldStart?: number;
	/** The same for the new file. */
	newStart?: number;
	/** A line above the hunk, usually the enclosing definition. May be empty. */
	anchor: string;
	/** A line above the anchor, such as the class of a method. */
	outerAnchor?: string;
	/** The lines that open the blocks around the hunk. Known only where the whole file was at hand. */
	enclosing?: string[];
	/** The triple quotes of the string that the hunk starts inside, or empty. Known where `enclosing` is. */
	openQuotes?: string;
	atEndOfFile?: true;
	lines: HunkLine[];
	shortfall?: Shortfall;
	/** Its last line ends the text, with no line feed. */
	endsMidLine?: true;
	/** How many lines of hints stand between a SEARCH marker and the searched text. */
	hintLines?: number;
	/** Line in the patch text, for messages. */
	patchLine: number;
}
interface BinaryPayload {
	/** `missing` is git's "Binary files differ", which carries no content. */
	method: "literal" | "delta" | "missing";
	encodedLines: string[];
}
interface FilePatch {
	kind: "add" | "delete" | "modify" | "rename" | "copy";
	/** Equals `path` unless the file is renamed or copied. */
	oldPath: string;
	path: string;
	oldMode?: FileMode | typeof SUBMODULE;
	newMode?: FileMode | typeof SUBMODULE;
	/** The blob ids of git's `index` line, possibly abbreviated. */
	oldBlob?: string;
	newBlob?: string;
	hunks: Hunk[];
	binary?: BinaryPayload;
	patchLine: number;
}
interface Branch {
	name: string;
	commit: string;
}
interface TestFile {
	path: string;
	/** Of the tests in it. */
	count: number;
}
interface AnswerTests {
	/** With `withTests`. */
	tests?: TestFile[];
	/** Without it, what it would add. Absent if that is nothing. */
	testsOnOffer?: TestFile[];
}
interface Overlap {
	kind: "identical" | "touching" | "conflict";
	path: string;
	pieces: {
		candidate: string;
		hunk: string;
	}[];
	message: string;
}
interface Taken {
	candidate: string;
	whole: boolean;
	files: {
		path: string;
		whole: boolean;
		hunks: string[];
	}[];
	/** The part that was taken, unless it is the whole. */
	patch?: string;
}
interface WrittenFile {
	path: string;
	change: "add" | "delete" | "modify";
}
export interface WriteResult extends AnswerTests {
	/** A description, if parts or several were taken. */
	candidate: string;
	files: WrittenFile[];
	notes: string[];
	taken: Taken[];
	overlaps?: Overlap[];
	/** The branch that was made, or that an undo deleted. */
	branch?: Branch;
	/** Names the apply. Its undo has the same name. */
	write?: string;
}
interface Confinement {
	/** False runs the code with all of the user's permissions. */
	sandbox?: boolean;
	/** Put in front of every command. It takes the place of the sandbox. */
	wrapper?: string;
	allowNetwork?: boolean;
	/** Files and folders that the code may read, although the sandbox hides them or git ignores them. */
	allowRead?: string[];
}
/** Commands come from the user alone, and run in a shell. */
export interface TrialOptions extends Confinement {
	test?: string;
	/** Type checkers and linters. */
	checks?: string[];
	/** Runs first in each checkout, for builds and changed lock files. */
	setup?: string;
	/** One run at a time, for tests that share something outside their checkout. */
	serial?: boolean;
	/** For each run. */
	timeoutSeconds?: number;
}
interface ModelSpec {
	/** `PROVIDER:NAME`, or `PROVIDER:NAME@URL` with an endpoint of its own. */
	model: string;
	/** `URL`, or `URL#VARIABLE` to name the environment variable that holds its key. */
	endpoint?: string;
	/** For `endpoint`, or the provider's own host. Without it the environment is read. */
	apiKey?: string;
	contextTokens?: number;
	/** How many requests its endpoint gets at a time. */
	concurrency?: number;
	/** The user agreed that a `local` model be downloaded. */
	download?: boolean;
}
/** How a caller follows and cancels long work. */
export interface Control {
	signal?: AbortSignal;
	/** A message that `lasts` must reach the user and stay. Any other may be overwritten by the next, or never shown. */
	onProgress?: (message: string, lasts?: boolean) => void;
}
interface Usage {
	inputTokens: number;
	outputTokens: number;
	/** In US dollars, where an agent reports it. */
	cost?: number;
}
declare const DEVICE_CHOICES: readonly [
	"auto",
	"gpu",
	"cpu"
];
type DeviceChoice = (typeof DEVICE_CHOICES)[number];
interface DeviceReport {
	requested: DeviceChoice;
	runtime: "native" | "wasm";
	provider: string;
	reason: string;
	/** Something better was asked for or expected, and did not work. */
	fellBack: boolean;
	problems: string[];
}
declare const CRITERIA: readonly [
	"approach",
	"precision",
	"minimality",
	"side-effects",
	"consistency"
];
type Criterion = (typeof CRITERIA)[number];
declare const SEVERITIES: readonly [
	"error",
	"warning",
	"info"
];
type Severity = (typeof SEVERITIES)[number];
interface RelatedLocation {
	file: string;
	line: number;
	message: string;
}
type Fix = {
	kind: "drop-file";
}
/** Deletes these lines, which the patch added. Counted in the file after the patch, both ends included. */
 | {
	kind: "drop-lines";
	line: number;
	endLine: number;
}
/** Takes back the run of edited lines that holds the finding. */
 | {
	kind: "drop-hunk";
};
interface Observation {
	rule: string;
	severity: Severity;
	criterion: Criterion;
	file: string;
	line: number;
	endLine: number;
	message: string;
	/** The code, or the fact, that the finding rests on. */
	evidence: string;
	related?: RelatedLocation[];
	fix?: Fix;
	/** The language model that said it. The message is then its own words, and only the line was checked. */
	model?: string;
}
export interface Finding extends Observation {
	/** Stays the same when lines shift, so that a dismissal lasts. */
	fingerprint: string;
}
declare const FAMILIES: readonly [
	"agreement",
	"place",
	"issue",
	"size",
	"flaws",
	"findings"
];
type Family = (typeof FAMILIES)[number];
interface VerifierInfo {
	/** The start of the model file's SHA-256. */
	id: string;
	featureVersion: number;
	/** The languages that its probabilities were measured on. */
	languages: string[];
}
declare const ENDINGS: readonly [
	"finished",
	"turn-limit",
	"token-limit",
	"time-limit",
	"stuck",
	"cancelled",
	"fault"
];
type Ending = (typeof ENDINGS)[number];
interface AgentLimits {
	turns: number;
	/** Sent and received, over all turns. */
	tokens: number;
	seconds: number;
	callsPerTurn: number;
}
declare const LANGUAGE_NAMES: readonly [
	"python",
	"javascript",
	"go",
	"shell"
];
type LanguageName = (typeof LANGUAGE_NAMES)[number];
interface Script {
	/** Not observed. A session may run a set-up once for all the scripts that share it. */
	setup: string[];
	statements: string[];
}
interface Outcome {
	/** Written from the value's structure, so that equal values have equal text, and others do not. */
	value?: string;
	printed?: string;
	/** Only the type is compared. */
	raises?: {
		type: string;
		message: string;
	};
	/** What a call did to its arguments, such as `items becomes [1]`. */
	changes?: string;
	/** It did not come back: `hangs`, `exits with 3`, `crashes` or `runs out of memory`. */
	ends?: string;
	/** Why there is no outcome: the set-up failed, or a statement that this one needs did. */
	notRun?: string;
}
interface Probe {
	language: LanguageName;
	/** Of a file that holds it, without the dot. */
	extension: string;
	script: Script;
}
interface Distinction {
	/** What the user calls it, such as `q1`. */
	id: string;
	/** The same in every ranking, so that an answer finds it again. */
	key: string;
	code: string;
	/** Absent for a candidate's test. */
	probe?: Probe;
	base: Outcome;
	/** By id, for the candidates that ran it. */
	outcomes: ReadonlyMap<string, Outcome>;
	/** From 0 to 1: how readily someone who knows what they want could answer. */
	ease: number;
	/** The text of the outcome that the issue asks for. It is then not asked about. */
	wanted?: string;
	/** The user has just tried it, so it is asked about first if the contenders differ on it. */
	isTyped?: boolean;
}
interface Proposal extends Pick<Distinction, "key" | "code"> {
	outcome: string;
	/** The model. */
	by: string;
}
interface Quality {
	/** Each from 1 to 5. A criterion that was not examined has none. */
	scores: Partial<Record<Criterion, number>>;
	/** Their weighted mean, in which what was not examined costs nothing. */
	score: number;
	/** 1 is best. */
	tier: 1 | 2 | 3;
}
interface Reference {
	file: string;
	line: number;
	/** The definition through which it reaches the symbol, if not directly. */
	via?: string;
}
interface SymbolImpact {
	/** Such as `Cart.total`. */
	symbol: string;
	file: string;
	line: number;
	change: "added" | "removed" | "modified";
	/** The first few of each. Absent where the repository was not searched, which is not the same as none. */
	callers?: Reference[];
	callerCount?: number;
	tests?: Reference[];
	testCount?: number;
}
interface CandidateTrial {
	/** "failed" needs something against it. Tests that fail as they did on the base are not that. */
	outcome: "passed" | "failed" | "not-run";
	/** One line, such as "fixes 2 tests and breaks none". */
	summary: string;
	/** Orders candidates before their probability does. Higher is better, and equal where the tests cannot tell. */
	standing: number;
	fixed: string[];
	broken: string[];
	/** They fail on the base too. Only those that are also `missed` are held against it. */
	stillFailing: string[];
	/** Of `stillFailing`, the ones that a rival fixes. */
	missed?: string[];
	skipped: string[];
	flaky: string[];
	/** Old tests that it breaks, as every rival breaks or updates them. They are not held against it. */
	behaviourChanges?: string[];
	/** Tests that it adds or rewrites, and fails itself. */
	failsOwn?: string[];
	/** Tests by rivals that it fails and that count as evidence. */
	failsRivals?: string[];
	/** Of `failsRivals`, the ones that pass on the base. */
	regressions?: string[];
	checks?: CheckOutcome[];
	/** There was no test command, so `outcome` is that of the checks. */
	checksOnly?: boolean;
	/** The end of the output, if the tests failed or could not run. */
	log?: string;
}
interface CheckOutcome {
	command: string;
	/** "passed" means no errors beyond those of the base. */
	outcome: "passed" | "failed" | "not-run";
	newErrors: number;
}
interface BaseTrial {
	commit?: string;
	/** One line, such as "12 tests pass and 1 fails". */
	summary: string;
	failing: string[];
	log?: string;
}
type CrossResult = "passed" | "failed" | "unfit" | "flaky" | "not-run";
interface CrossExaminedTest {
	test: string;
	author: string;
	base: CrossResult;
	results: {
		id: string;
		result: CrossResult;
	}[];
	/**
	 * Two are evidence. "splits": it fails on the base and on some candidates, and one that did not write it passes.
	 * "regression": it passes on the base and its author, and a rival fails. With "author-only", it fails on the base
	 * and on rivals, and none but its author passes, so it may pin down a choice that was the author's to make.
	 */
	verdict: "splits" | "regression" | "author-only" | "all-pass" | "none-pass" | "private" | "passes-on-base" | "inconclusive";
	privateNames: string[];
	/** The full names of the parametrized cases that this row stands for. Absent for a single test. */
	cases?: string[];
}
interface TrialReport {
	options: TrialOptions;
	/** What the commands ran in. Absent if the user chose a wrapper, or none. */
	sandbox?: string;
	notes: string[];
	bases?: BaseTrial[];
	/** The paths of the user's uncommitted tests, which ran on the base and on every candidate. */
	uncommittedTests?: string[];
	behaviourChanges?: string[];
	crossExamination?: CrossExaminedTest[];
}
declare const JUDGE_KINDS: readonly [
	"reason",
	"grade"
];
type JudgeKind = (typeof JUDGE_KINDS)[number];
interface JudgeReport {
	kind: JudgeKind;
	model: string;
	/** If false, the order is that of the built-in ranking, and `problem` says why. */
	ran: boolean;
	problem?: string;
	/** The problem is with the provider, and not with what the model said. */
	isOutage?: true;
	/** Either of these in a sentence. */
	summary: string;
	notes: string[];
	usage: Usage;
	/** The ids of the traces that were stored. */
	traces: string[];
	/** From `reason`: each verdict that counted. */
	verdicts?: GroupVerdict[];
	/** From `grade`: the graded candidates, best first. Those in one list are tied. */
	order?: string[][];
	/** Its answers to the questions that were open. */
	proposals?: Proposal[];
}
interface GroupVerdict {
	round: number;
	/** The reasoning calls the first of these "patch 1". */
	candidates: string[];
	correct: string[];
	reasoning: string;
}
interface Judgement {
	/** From `reason`: how many of the verdicts on it held it correct. */
	votes?: {
		correct: number;
		of: number;
	};
	/** What the votes and the grade add to the log-odds. */
	effect?: number;
	/** From `grade`. */
	grade?: Quality;
	/** The grader's reason, or what a verdict that agrees with most of the votes says of this candidate. */
	reasoning?: string;
	/** What that reasoning calls this candidate: 2 for "patch 2". */
	shownAs?: number;
	/** Why it was not judged, or why its judgement does not count in full. */
	note?: string;
}
export interface ProbeFile {
	/** Its ending gives its language. */
	name: string;
	text: string;
}
interface ProberChoice {
	model: ModelSpec;
	limits?: Partial<AgentLimits>;
	maxTokens?: number;
}
/** Runs the candidates' code, and with `search` that of the issue too. Give it only on the user's explicit request. */
export interface ProbeOptions extends Omit<TrialOptions, "test" | "checks"> {
	/** Finds inputs by itself. */
	search?: boolean;
	/** The time that the search may take. */
	seconds?: number;
	/** Writes probes for the candidates that the search leaves alike. It is sent the issue, the patches and outcomes. */
	prober?: ProberChoice;
	/** Each is run as it is given. */
	files?: readonly ProbeFile[];
	/** Code in the language of the patches, which may leave out its imports. Its last result is kept, whatever it shows. */
	expression?: string;
}
interface Location {
	file: string;
	class_name?: string;
	function_name?: string;
}
export interface RankedFile {
	file: string;
	/** That the fix changes it. */
	probability: number;
	/** Strongest first, and never empty. Each reads on from the name: "frame 2 of the traceback". */
	reasons: string[];
}
export interface RankedLocation extends Location, RankedFile {
	line: number;
	end_line: number;
}
/** Where an issue points. Each list is best first, and all are empty if the issue matches nothing. */
export interface Localization {
	files: RankedFile[];
	classes: RankedLocation[];
	/** Functions and methods. */
	locations: RankedLocation[];
	/** The short set that is most likely to be exactly right. */
	confident: Location[];
	/** What was passed over, and why there is no answer if there is none. */
	notes: string[];
	/** Present if the agent was asked for. */
	agent?: LocatorRun;
}
interface LocatorRun {
	model: string;
	ending: Ending | "not-run";
	/** Why it did not finish, and what would mend that. */
	problem?: string;
	/** Those of the model's locations that exist. They lead the lists. */
	chosen: Location[];
	usage: Usage;
	/** The id of its trace, if that was stored. */
	trace?: string;
}
declare const STATUSES: readonly [
	"ranked",
	"breaks-syntax",
	"does-not-apply",
	"unreadable"
];
type Status = (typeof STATUSES)[number];
/** What one statement did. Equal outcomes have equal text. */
export interface BehaviourRow {
	code: string;
	base: string;
	/** By id. */
	outcomes: Record<string, string>;
	/** The messages of exceptions, which are shown and not compared. */
	baseMessage?: string;
	messages?: Record<string, string>;
	/** It changes from one run to the next, so the differences may mean nothing. A ranking has no such row. */
	unstable?: boolean;
}
interface Behaviour {
	/** The inputs that tell candidates apart, the easiest of each split first, and then the issue's examples. */
	rows: (BehaviourRow & {
		id: string;
		script: string;
		source: string;
		wanted?: string;
		isTyped?: boolean;
	})[];
	/** The candidates that ran, grouped by their behaviour on all the inputs tried. */
	alike: string[][];
	/** How many inputs ran on every candidate, and how many of those are known to reach changed code. */
	tried: number;
	relevant: number;
	notRun: {
		id: string;
		cause: string;
	}[];
	notes: string[];
	/** Absent unless a model was asked for probes. */
	prober?: {
		model: string;
		usage: Usage;
		trace?: string;
		problem?: string;
	};
}
interface AdaptedBy {
	/** When it was fitted, and to how many decisions. */
	time: string;
	decisions: number;
	/** The share of preferred candidates that stand above their rival. Higher is better. */
	order: HeldBack;
	/** The Brier score. Lower is better. */
	calibration: HeldBack;
}
interface HeldBack {
	/** Those that had something to say on this part. */
	issues: number;
	/** Absent with too few issues to measure on. */
	shipped?: number;
	adapted?: number;
	on: boolean;
	/** It is off although it won, as nothing was ever found wrong. */
	oneSided?: boolean;
}
interface Reason {
	evidence: Family;
	/** What this evidence adds to the candidate's log-odds, against a group that is all alike in it. */
	effect: number;
	text: string;
}
interface GroupReports {
	approaches: Approach[];
	trial?: TrialReport;
	/** In the editor: the check of types is still to come. */
	awaitsTypes?: boolean;
	/** Absent unless probes ran. */
	behaviour?: Behaviour;
	/** Absent if no language model was asked. Of two judges, the one that was asked last. */
	judge?: JudgeReport;
	/** The judge of the other kind, where both have judged. */
	earlierJudge?: JudgeReport;
	/** Absent unless a layer fitted to the user's decisions was used. */
	adapted?: AdaptedBy;
	verifier: VerifierInfo;
	device: DeviceReport;
}
interface CandidateReports {
	/** The embedded verifier's own figure. 0 unless the status is `ranked`. */
	verifierProbability: number;
	/** The label of one of the ranking's approaches. */
	approach?: string;
	reasons: Reason[];
	/** Gravest first, without the dismissed ones. */
	findings: Finding[];
	dismissed?: number;
	/** Absent for a candidate that could not be read, or does not parse. */
	quality?: Quality;
	impact?: SymbolImpact[];
	/** Absent if no tests or checks were run on the group. */
	trial?: CandidateTrial;
	/** Absent unless a judge ran and the candidate is usable. */
	judgement?: Judgement;
	/** How many of the user's answers it fits and goes against. Absent if it was run on none. */
	answers?: {
		fits: number;
		fails: number;
	};
}
interface Approach {
	label: string;
	/** The definitions or files that most of its candidates change. */
	places: string[];
	candidates: string[];
}
interface ShownCandidate extends CandidateReports {
	id: string;
	/** Equal for identical candidates. */
	hash?: string;
	status: Status;
	/** That it fixes the issue, from all the evidence. The order follows it. 0 unless it is a contender. */
	probability: number;
}
interface Cell {
	text: string;
	/** `missing` is evidence that was not gathered, and must never look like a pass. */
	tone?: "good" | "bad" | "warning" | "missing";
	/** It is code, or a value that code gave. */
	isCode?: boolean;
	/** A few more words, which stand beside it. */
	aside?: string;
	/** Lines by a model or a program that explain it. Where space is short, their end is shown. */
	quote?: string;
	/** More on it for a reader who asks, such as a whole log. Only the editor shows it. */
	detail?: string;
	/** Out of 5. */
	score?: number;
	/** The line of the candidate that it is about. */
	place?: {
		file: string;
		line: number;
	};
}
interface Fact {
	label: string;
	/** `glance` is a word or two that belong in an overview. `detail` is left out where space is short. */
	level?: "glance" | "detail";
	/** An empty list is nothing to say. */
	cells: Cell[];
}
interface Row extends Omit<Fact, "cells"> {
	cells: Cell[][];
}
interface TableRow {
	/** The test or the input. */
	subject: Cell;
	/** The id of the candidate that brought it. */
	author?: string;
	base: Cell;
	/** For each of the ranking's candidates, in its order. */
	cells: Cell[];
	note?: string;
}
interface Section {
	/** The name of the kind of evidence. */
	kind: string;
	title: string;
	/** It says the most, and is shown before the others. */
	leads?: boolean;
	/** What it found of the group, in a sentence or two. */
	summary?: string;
	/** Nothing of this kind was gathered. Where space is short, the summary stands for the rows. */
	isMissing?: boolean;
	/** Facts about the base, or about the group as a whole. */
	facts?: Fact[];
	/** Facts about each candidate. Where space is short, they stand under the candidate. */
	rows: Row[];
	/** Things that ran on the base and on every candidate, and are read across. The most telling come first. */
	table?: {
		caption: string;
		rows: TableRow[];
	};
	notes: string[];
}
export interface Ranking extends GroupReports {
	/** Best first. */
	candidates: RankedCandidate[];
	/** The outcome in a sentence or two. */
	summary: string;
	/** Different patches share the first rank. */
	tossUp: boolean;
	/** No candidate can be used, or every contender is refuted. */
	noneLooksRight: boolean;
	notes: string[];
	/** Those still open, most telling first. Absent unless probes or tests ran. */
	questions?: Question[];
	/** In the order in which they were answered. */
	answered?: AnsweredQuestion[];
	/** What each kind of evidence shows, as plain rows. Empty in a batch. */
	evidence: Section[];
}
export interface RankedCandidate extends ShownCandidate {
	/** Tied and identical candidates share a rank, and the next rank skips accordingly. */
	rank: number;
	/** What to show for `probability`: a percentage where it is calibrated, and otherwise a few words. */
	chance: string;
	/** False if it cannot be used, changes no code or was rejected. It is then never recommended. */
	contends: boolean;
	/** Running it, a judge or the user has shown it to be wrong. */
	refuted: boolean;
	calibrated: boolean;
	uncalibratedBecause?: string;
	/** What it does, in one line from its key hunk. Absent if it could not be read. */
	does?: string;
	error?: string;
	/** The line of the patch that the error is about. */
	errorLine?: number;
	/** Whether it was tried against files. False means "not checked", never "applies". */
	checked: boolean;
	/** The reader worked around a fault in the patch. The notes say which. */
	recovered: boolean;
	identicalTo: string[];
	/** The model or agent that wrote it, going by its header or its name. */
	maker?: string;
	notes: string[];
	files: ChangedFile[];
}
/** One input on which candidates differ. Its text is untrusted. */
export interface Question {
	id: string;
	code: string;
	/** A whole probe file whose last statement is `code`, and a plain name for it. Absent for a candidate's test. */
	script?: string;
	file?: string;
	/** The statements before `code` that a reader needs. */
	given?: string[];
	/** What the base does. */
	base: string;
	/** `shown` and `baseShown` are cut around the difference where they are long. */
	baseShown: string;
	/** `proposedBy` is the judge that holds this outcome right. */
	options: {
		id: string;
		outcome: string;
		shown: string;
		message?: string;
		proposedBy?: string;
		candidates: string[];
	}[];
}
export interface AnsweredQuestion extends Question {
	/** An option's id, `none` or `any`. */
	answer: string;
	/** The outcome that was chosen. */
	wanted?: string;
}
interface ChangedFile {
	path: string;
	oldPath?: string;
	change: FilePatch["kind"];
	added: number;
	removed: number;
}
export interface PatchjuryOptions {
	device?: DeviceChoice;
	/** A retrained model, in place of the one that ships. */
	verifier?: string;
}
/** A patch file, a folder of them, a worktree, or a git revision or range. Or a patch as text, under a name of yours. */
export type Candidate = string | {
	id: string;
	patch: string;
};
export interface RankRequest {
	issue?: string;
	candidates: readonly Candidate[];
	/** The revision that the patches are for. */
	base?: string;
	/** Runs the candidates' code, in a sandbox. */
	trial?: TrialOptions;
	/** Runs the candidates on inputs, in a sandbox, and adds `behaviour` and `questions` to the ranking. */
	probe?: ProbeOptions;
	/** Stores the ranking in the repository, as the command line does. `answer` and `withTests` need that. */
	keep?: boolean;
}
export interface ProbeRequest extends Omit<ProbeOptions, "search" | "seconds" | "files"> {
	file: ProbeFile;
	candidates: readonly Candidate[];
	base?: string;
}
/** The published part of the facade. Bad input rejects with an `InputError`. */
export interface Jury {
	/** Ranks and reviews, best first. It stores nothing without `keep`. A candidate that cannot be read stays in, last. */
	rank(request: RankRequest, control?: Control): Promise<Ranking>;
	/** Runs one script on the base and on each candidate, in a sandbox. It stores nothing. */
	probe(request: ProbeRequest, control?: Control): Promise<BehaviourRow[]>;
	/** Answers a question of the last kept ranking with an option's id, `none` or `any`. `null` takes the answer back. */
	answer(question: string, option: string | null): Promise<Ranking>;
	/** The files, classes and functions that an issue is about, in the working tree or at `base`. */
	locate(request: {
		issue: string;
		base?: string;
	}, control?: Control): Promise<Localization>;
	/** Writes a candidate to the working tree, whole or not at all. `withTests` adds the answers as a new test file. */
	apply(candidate: Candidate, options?: {
		base?: string;
		withTests?: boolean;
	}): Promise<WriteResult>;
	/** Takes back the last apply. */
	undo(): Promise<WriteResult>;
	/** Frees the models and the worker threads. */
	close(): Promise<void>;
}
/** Opens a repository, or a plain folder, where patches are ranked on their text alone. Keep it open to stay warm. */
export declare function openJury(folder?: string, options?: PatchjuryOptions): Promise<Jury>;

export {};
