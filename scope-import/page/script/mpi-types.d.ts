// MPI in the page's data. `src/output/report/mpi/data.rs` writes it; keep the two in step.
// A `time` is per rank. A `part` is of the table's whole, and a `share` of the run.
import type { Breakdown } from "./types";

export interface Mpi {
  figures: [name: string, share: number][];
  breakdown: Breakdown;
  /** Whether several threads of a rank were in MPI, whose times `kinds`, `waits` and `causes` add up. */
  addsThreads: boolean;
  /** Each kind of wait, the transfers and the rest. `more` counts its call paths that are not among the waits. */
  kinds: { name: string; meaning: string; time: number; part: number; more: number }[];
  waits: Wait[];
  causes: Rows<Work & { passedOn: number }>;
  criticalPath: [length: number, work: Rows<Work & { rankPart: number }>] | null;
  sites: Rows<Site>;
  siteAdvice: string | null;
  volumes: Rows<Named & { kind: string; communicator: string; bytes: number; count: number }>;
  /** A class reaches up to four times its least size. */
  sizes: [least: number, messages: number, bytes: number][];
  labels: string[];
  /** Sums, for the pairs that exchanged anything. */
  traffic: [from: number, to: number, messages: number, bytes: number][];
}

/** The largest rows of a table, and how many more it has. */
export interface Rows<Row> {
  rows: Row[];
  more: number;
}

/** An MPI call or a piece of work, with its region and call path if the report has them. */
export interface Named {
  name: string;
  region: number | null;
  path: number | null;
}

export interface Wait extends Named {
  kind: string;
  time: number;
  part: number;
  share: number;
  calls: number;
  cause: number;
  causedPart: number;
  root: number;
  rootPart: number;
}

export interface Work extends Named {
  rank: number;
  time: number;
  part: number;
  /** Each with its estimated part of `time`. */
  functions: [name: string, part: number][];
}

/** What the table adds to the entry of `Report.sites` at the same index. */
export interface Site extends Named {
  waiting: number | null;
  sent: number;
  received: number;
}

/** Ranks that wait for the same. `src/output/report/waiting.rs` writes it. */
export interface WaitingRanks {
  who: string;
  /** The first of them. */
  rank: number;
  routine: string;
  time: number;
  needs: [what: string, communicator: string][];
  origin: string;
  place: [file: number, line: number] | null;
}
