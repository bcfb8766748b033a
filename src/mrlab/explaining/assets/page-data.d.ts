// The page data. page_data.py explains each field, and a test checks that the two files name the same fields.

type Row = [position: number, text: string, keys: number[]];

type Finding =
  | "copied"
  | "alone"
  | "heading"
  | "same key"
  | "needed"
  | "constant"
  | "more"
  | "nothing"
  | "unrepeatable"
  | "time"
  | "observed"
  | "setup"
  | "cleanup"
  | "untraced"
  | "unread"
  | "buffered";

interface Excerpt {
  count: number;
  rows: Row[];
  tally: Record<number, number>;
  findings: Record<number, Finding[]>;
  notes: Record<number, string>;
  groups: Record<number, number>;
}

interface PartFile {
  name: string;
  lines: number;
  is_main: boolean;
  is_text: boolean;
}

interface Lane {
  number: number | null;
  tasks: number;
  started: number;
  ended: number;
  input: Excerpt;
  output: Excerpt;
  part: Excerpt;
  files: PartFile[];
}

interface MapLane extends Lane {
  file: string;
  source: number | null;
  first_line: number | null;
  sent: Record<number, Excerpt>;
  program: string | null;
}

interface ReduceLane extends Lane {
  groups: number;
  uncombined: number;
}

interface Neighbour {
  text: string;
  rule: number | null;
  own: string | null;
  other: string | null;
  characters: [string, string] | null;
  codes: [string, string] | null;
  key: number | null;
  order: number | null;
  same_group: boolean;
}

interface SortPosition {
  group: number;
  groups: number;
  reducer: number;
  before: Neighbour | null;
  after: Neighbour | null;
  record: number;
  group_records: number;
  own_groups: number;
}

interface Key {
  text: string;
  hashed: string;
  hash: number;
  reducer: number;
  position: SortPosition | null;
  other_reducers: number[];
  by_combiner: boolean;
}

interface HeavyKey {
  key: number;
  records: number;
}

interface Rule {
  option: string;
  fields: string;
  numeric: boolean;
  reverse: boolean;
}

interface Source {
  label: string;
  tab: number | null;
}

interface Loop {
  counter: string | null;
  values: string[];
  converged: boolean;
}

interface Method {
  class_name: string;
  name: string;
  place: string | null;
  is_hadoops: boolean;
}

interface JavaJob {
  jobs: number;
  new_api: boolean;
  code: Record<string, Method[]>;
  key_class: string;
  value_class: string;
  other_formats: string[];
  heaviest_are_groups: boolean;
  in_result: boolean;
}

interface StepData {
  number: number;
  name: string | null;
  round: number | null;
  rounds: number | null;
  loop: Loop | null;
  job: number | null;
  java: JavaJob | null;
  reads: Source[];
  side_files: [name: string, label: string][];
  read_by: string[];
  programs: Record<string, [title: string, command: string]>;
  side_output: string | null;
  fixed_reducers: boolean;
  key_fields: number;
  map_separator: string;
  reduce_separator: string;
  partitioner: string;
  partition: Rule[];
  sort: Rule[];
  mappers: MapLane[];
  reducers: ReduceLane[];
  keys: Key[];
  distinct_keys: number;
  heaviest: HeavyKey[];
  asked: number[];
  sampled: boolean;
  counters: [group: string, name: string, value: string][];
  counters_left_out: number;
  logs: [task: string, text: string][];
  logs_left_out: number;
}
