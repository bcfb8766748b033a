// The types that the modules share while they draw.

/** What `el` takes as children. Only nodes and strings are kept, so `condition && child` is allowed. */
type Content = Node | string | false | null | undefined | Content[];

type Side = "mappers" | "reducers";
type StageName = "split" | "map" | "combine" | "partition" | "sort" | "reduce" | "output";

interface Stage {
  name: StageName;
  title: string;
  /** The tasks that this stage belongs to. */
  side: Side;
  /** True if the stage shows plain lines, which have not been cut into keys and values. */
  lines: boolean;
  /** The stage's excerpts, for each lane of its side. */
  excerpts: Excerpt[][];
  summary: string;
  caption: (step: StepData) => Content;
}

/** One row of cards in the flow. It shows one lane, or all the lanes that are folded together. */
interface Track {
  lanes: number[];
  folded: boolean;
  colour?: string;
  /** The cells that were drawn, by the stage's position. */
  cells: HTMLElement[];
}

type Tracks = Record<Side, Track[]>;

/** The space that one card has. */
interface CardSpace {
  rows: number;
  colour?: string;
  reducers: Track[];
}

/** What the reader has selected. `tab` and `stage` are positions, and `key` is a position in the step's keys. */
interface Choice {
  tab?: number;
  stage?: number | null;
  key?: number | null;
  theme?: string | null;
}
