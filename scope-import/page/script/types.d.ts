// The data embedded in the page. `src/output/report/data.rs` writes it; keep the two in step.
// Times are nanoseconds. Every figure is as docs/numbers.md defines it. The script only takes differences.

export interface Report {
  wall: number;
  ranks: number;
  /** Whether some rank has several threads, so that thread time differs from time. */
  threaded: boolean;
  teams: Team[];
  /** The titles of the counters' columns. */
  counters: string[];
  /** The colours of the first regions. */
  palette: string[];
  findings: Finding[];
  waiting: { rows: import("./mpi-types").WaitingRanks[] } | null;
  /** By own time, the largest first. */
  regions: Region[];
  /** A parent comes before its children. */
  paths: Path[];
  samples: Samples | null;
  /** What takes the place of the tree when the reader asks for the threads to be nested by time. */
  nested: { teams: Team[]; paths: Path[]; regions: Figures[] } | null;
  timeline: Timeline | null;
  steps: Steps | null;
  balance: Balance | null;
  mpi: import("./mpi-types").Mpi | null;
  openmp: OpenMp | null;
  runs: Runs | null;
  /** The longest first. */
  sites: Site[];
  files: SourceFile[];
  /** By own time, the largest first. No region is in two of them. */
  fileTimes: FileTime[];
}

/** Like threads, which have a call tree of their own. */
export interface Team {
  /** Says which threads they are. Empty if the main threads are all there are. */
  title: string;
  /** The time inside any region. */
  recorded: number;
}

/** Shares and imbalances are fractions, rounded as the terminal shows them. */
export interface Figures {
  calls: number;
  total: number;
  own: number;
  totalShare: number;
  ownShare: number;
  /** Null if one thread ran it, and there is nothing to compare. */
  totalImbalance: number | null;
  ownImbalance: number | null;
  threadTime: number;
  perCall: number;
  /** For each of the counters' columns, the figure if there is one, and how it is written. */
  counts?: [value: number | null, text: string][];
}

/** The regions whose names are used in exactly these files. */
export interface FileTime {
  files: number[];
  hottest: number;
  own: number;
  ownShare: number;
}

export interface Finding {
  label: string;
  headline: string;
  evidence: string;
  /** What to try, unless the evidence says so already. */
  advice: string;
  region: number | null;
  path: number | null;
  /** The sampled line that it names. */
  line: number | null;
  rank: number | null;
  /** The step that it names, in `Steps.marks`. */
  step: number | null;
  /** The section that shows the evidence. */
  section: string;
}

export interface Place {
  file: number;
  /** 0 if it is not known. */
  line: number;
  lastLine: number | null;
  text: string;
}

export interface Region extends Figures {
  name: string;
  shortest: number;
  longest: number;
  places: Place[];
  /** How many places it has, if `places` lacks some. */
  allPlaces?: number;
  histogram: Histogram | null;
}

/** Calls of all ranks. Bar `i` starts at `2 ** ((first + i) / perOctave)` ns. */
export interface Histogram {
  first: number;
  perOctave: number;
  counts: number[];
}

export interface Path extends Figures {
  region: number;
  parent: number | null;
  team: number;
}

export interface Samples {
  /** The hottest first. */
  lines: HotLine[];
  /** The first `listed` are by own samples. The rest are there because something refers to them. */
  functions: { name: string; library: string; place: [file: number, line: number] | null; own: Share; total: Share }[];
  listed: number;
  /** A parent comes before its children. */
  branches: Branch[];
  /** The branches and teams that go with the nested tree. */
  nested: [Branch[], string[]] | null;
  /** The titles of the teams that made no calls, which are numbered after the others. */
  teams: string[];
  /** In user code, in the kernel, and off the CPU. */
  threads: { title: string; parts: [time: number, share: number][] }[];
}

/** The share is of all samples, and the margin is that of 95% confidence. */
export type Share = [samples: number, share: number, margin: number];

export interface HotLine {
  file: number;
  line: number;
  function: number;
  own: Share;
  /** The region and the library function that have the most of `own`. */
  region: [region: number, part: number] | null;
  callee: [callee: number, part: number] | null;
}

/** In a function, or where samples cannot see. */
export type Spent = number | "kernel" | "offCpu" | "unsampled";

/** Carries the call tree on from a call path, or starts outside every region. */
export interface Branch extends Pick<Figures, "total" | "own" | "totalShare" | "ownShare"> {
  spent: Spent;
  /** Call paths and branches are numbered together, the paths first. */
  parent: number | null;
  team: number;
  samples: number;
}

export interface Timeline {
  /** Whether any calls were merged. */
  merged: boolean;
  lanes: Lane[];
}

export interface Lane {
  label: string;
  rank: number;
  /** Nanoseconds per unit of the times in `rows`. */
  unit: number;
  /** The packed blocks of each nesting depth: see `blocks.js`. */
  rows: string[];
}

export interface Steps {
  /** The name of each column: one step, or a range of them. */
  labels: string[];
  /** The longest step of each column, on its slowest rank. */
  longest: number[];
  /** Which of `marks` that step is. */
  slowest: number[];
  /** The steps that the timeline shows. `begun` is when the last rank began one; the rest is of its slowest rank. */
  marks: [number: number, begun: number, rank: number, start: number, length: number][];
  layers: { region: number | null; colour: number | null; name: string; own: number[] }[];
  scalars: { name: string; values: (number | null)[] }[];
}

export interface Balance {
  /** The name of each column: one rank, or a range of them. */
  labels: string[];
  rows: { region: number; own: number[] }[];
  outsideMpi: { own: number[]; slowest: number[]; mean: number; imbalance: number } | null;
  /** The distance from a row's mean that gets the full colour. */
  full: number;
}

/** A period, divided by what it was spent on. */
export interface Breakdown {
  title: string;
  slices: { name: string; kind: Use; time: number; share: number }[];
}

export type Use = "work" | "wait" | "overhead" | "serial" | "unknown";

export interface OpenMp {
  figures: [name: string, share: number][];
  breakdown: Breakdown;
  /** The efficiencies come first. A row's first cell names its region, if it has one. */
  tables: { title: string; meaning: string; heads: string[]; rows: [region: number | null, cells: string[]][]; rest: string | null }[];
}

/** The calls of one MPI routine from one place. */
export interface Site {
  region: number | null;
  function: string;
  place: [file: number, line: number] | null;
  time: number;
  share: number;
  /** Of all ranks. */
  calls: number;
  /** Those of the recorded call paths that go through it, and the sum of its calls' times on each. A summary cannot tell. */
  paths: [path: number, time: number][] | null;
  /** The samples of its line that are in no MPI call. */
  otherSamples: [samples: number, share: number];
}

export interface Runs {
  runs: { label: string; ranks: number; threads: number; wall: number }[];
  /** Of the regions, of the sampled functions and of the lines, each with the largest first. */
  changes: Change[];
  functions: Change[];
  lines: LineChange[];
  /** In each, a parent comes before its children. */
  regionPaths: PathChange[];
  functionPaths: PathChange[];
  notices: string[];
  /** Each efficiency is there if the runs can be a study of its kind. */
  scaling: { ranks: number; threads: number; size: number; speedup: number; ideal: number; strong: number | null; weak: number | null }[];
  /** What a size counts. */
  unit: string;
}

/** A time in the first run and in the last. `error` is what chance can change, and 0 for what was measured. */
export interface Delta {
  before: number | null;
  after: number | null;
  error: number;
  verdict: "new" | "gone" | "throttled" | "same" | "chance" | "slower" | "faster";
}

export interface Change {
  name: string;
  region: number | null;
  /** Own time in each run that has it. */
  own: (number | null)[];
  delta: Delta;
}

export interface LineChange {
  file: number;
  line: number;
  function: string;
  /** The MPI routine that it is the time of, or null for the line's other samples. */
  routine: string | null;
  mayHaveMoved: boolean;
  delta: Delta;
}

export interface PathChange {
  name: string;
  region: number | null;
  parent: number | null;
  own: Delta;
  total: Delta;
}

export interface SourceFile {
  name: string;
  /** Why the text is absent or may not be what ran. */
  problem: string | null;
  /** Whether the text can be taken for the one that ran. */
  fits: boolean;
  /** How many lines it has. */
  length: number;
  /** Each line is a list of tokens, and a token's first letter is its class. */
  excerpts: { first: number; lines: string[][] }[];
}
