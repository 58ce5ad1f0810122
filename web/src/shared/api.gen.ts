// Made from the Go types by "make docs". Do not edit it: see internal/app/reference/webtypes.go.
import type { StyleSpecification } from "maplibre-gl";

export type Box = [west: number, south: number, east: number, north: number];

export type Fault = {
  code: string;
  message: string;
  hint: string;
  reason?: FaultReason;
};

export type Note = {
  code: string;
  message: string;
  sql?: string;
  figure?: number;
  step?: string;
};

export type Role = "admin" | "editor" | "reviewer" | "viewer";

export type Change = {
  kind: string;
  target: string;
  summary: string;
  caller: string;
  blocker?: Change;
};

export type Job = {
  job_id: string;
  tool: string;
  caller: string;
  state: JobState;
  progress: number;
  message?: string;
  started: string;
};

export type FaultReason = "lossy_conversion" | "missing_column" | "missing_table";

export type JobState = "cancelled" | "done" | "failed" | "queued" | "running";

export type DatasetKind = "raster" | "table" | "vector";

export type Dataset = {
  name: string;
  path: string;
  kind: DatasetKind;
  saved?: boolean;
  stale?: boolean;
  of_one_area?: boolean;
  live?: boolean;
};

export type MapDocument = {
  title?: string;
  subtitle?: string;
  purpose?: string;
  credit?: string;
  basemap?: string;
  layers?: Layer[];
  view?: View;
  projection?: string;
  globe?: boolean;
  page?: {
    paper?: string;
    /** landscape or portrait */
    orientation?: string;
    dpi?: number;
  };
  legend?: Legend;
  scale_bar?: boolean;
  north_arrow?: boolean;
  scale?: number;
  grid?: {
    /** graticule, or grid for projected coordinates. */
    kind?: string;
    /** Degrees or metres. */
    interval?: number;
    ticks?: boolean;
  };
  insets?: Inset[];
  series?: {
    layer?: string;
    name?: string;
  };
  sheet?: Sheet;
  contents?: {
    logo?: number[];
    logo_parts?: {
      paths: number[][];
      fill?: string;
      stroke?: string;
      width?: number;
    }[];
    winds?: number[];
    charts?: {
      kind: string;
      title?: string;
      categories?: string[];
      x?: {
        values: number[];
        scale?: number;
      };
      axis?: string;
      value_axis?: string;
      series?: {
        name: string;
        values: number[];
      }[];
      boxes?: {
        count: number;
        low: number;
        first_quartile: number;
        median: number;
        third_quartile: number;
        high: number;
        outliers?: number[];
      }[];
      fit?: {
        slope: number;
        intercept: number;
        r_squared: number;
        count: number;
      };
    }[];
    sources?: {
      version: string;
      source?: string;
      live?: boolean;
      sampled?: boolean;
      rows?: number;
      dimensions?: number[];
      latitude?: number;
      grain?: number;
    }[];
  };
  swipe?: {
    left?: string[];
    right?: string[];
    position?: number;
    horizontal?: boolean;
  };
  panes?: {
    title?: string;
    layers?: string[];
  }[];
  story?: Stop[];
  bookmarks?: Stop[];
  review_items?: string[];
  renderer?: string;
  origin?: number;
};

export type Layer = {
  id: string;
  name: string;
  kind: string;
  hidden?: boolean;
  opacity: number;
  title?: string;
  credit?: string;
  license?: string;
  data?: {
    version: string;
    source?: string;
    live?: boolean;
    sampled?: boolean;
    rows?: number;
    dimensions?: number[];
    latitude?: number;
    grain?: number;
  };
  url?: string;
  selection?: {
    bbox?: Box;
    where?: string;
  };
  sublayers?: string[];
  tile_size?: number;
  max_zoom?: number;
  bounds?: number[];
  corners?: [number, number][];
  picture?: number;
  altitude?: number;
  style?: Style;
};

export type Style = {
  column?: string;
  scheme?: string;
  classes?: number;
  breaks?: number[];
  ramp?: string;
  preset?: string;
  categories?: Category[];
  class_symbols?: {
    label?: string;
    color?: string;
    marker?: string;
    hatch?: string;
    dash?: string;
    casing?: string;
    size?: number;
  }[];
  second?: {
    column: string;
    caption?: string;
    titles?: [string, string];
    breaks?: [number[], number[]];
  };
  others?: {
    label?: string;
    color?: string;
    marker?: string;
    hatch?: string;
    dash?: string;
    casing?: string;
    size?: number;
  };
  others_hidden?: boolean;
  expression?: unknown;
  legend?: {
    label?: string;
    color: string;
    count: number;
    from?: number;
    to?: number;
    held?: [number, number];
    open?: string;
    values?: string[];
    when?: unknown;
    role?: string;
    marker?: string;
    hatch?: string;
    dash?: string;
    casing?: string;
    size?: number;
  }[];
  caption?: string;
  whole?: boolean;
  palette?: string;
  sampled?: boolean;
  color?: string;
  fill_opacity?: number;
  outline?: string;
  outline_width?: number;
  size?: number;
  dashed?: boolean;
  size_by?: {
    column: string;
    caption?: string;
    largest: number;
    smallest?: number;
  };
  marker?: string;
  hatch?: string;
  dash?: string;
  casing?: string;
  hatch_color?: string;
  band?: string;
  arrows?: boolean;
  rotation?: number;
  rotation_column?: string;
  own_markers?: Record<string, {
    paths: number[][];
    fill?: string;
    stroke?: string;
    width?: number;
  }[]>;
  diagram?: {
    kind: string;
    columns: string[];
    labels?: string[];
    colors?: string[];
    per_dot?: number;
    automatic?: boolean;
    captions?: string[];
    largest?: number;
  };
  height_column?: string;
  height_scale?: number;
  radius?: number;
  peak?: number;
  label?: {
    column?: string;
    sql?: string;
    below?: string;
    text: unknown;
    priority?: string;
    bold?: boolean;
    filter?: string;
    filter_of?: {
      map: string;
      layer: string;
    };
    size?: number;
    color?: string;
  };
  popup?: string[];
  filter?: string;
  where?: unknown;
  filter_of?: {
    map: string;
    layer: string;
  };
  min_zoom?: number;
  max_zoom?: number;
  bands?: number[];
  ranges?: [number, number][];
  range_given?: boolean;
  hillshade?: boolean;
  nodata?: number[];
};

export type Category = {
  value: string;
  label?: string;
  color?: string;
  marker?: string;
  hatch?: string;
  dash?: string;
  casing?: string;
  size?: number;
};

export type View = {
  layer?: string;
  bbox?: Box;
  center?: [longitude: number, latitude: number];
  zoom?: number;
  bearing?: number;
  pitch?: number;
};

export type Stop = {
  id?: string;
  title: string;
  text?: string;
  view?: View;
  layers?: string[];
};

export type Legend = {
  title?: string;
  /** auto, right, bottom, top-left and other corners, or none */
  position?: string;
  columns?: number;
  /** Orders layers, under any titles. */
  groups?: {
    title?: string;
    layers: string[];
  }[];
  items?: {
    label: string;
    color: string;
    /** square, line or circle */
    shape?: string;
  }[];
  color_bars?: {
    title?: string;
    ramp: string;
    min: number;
    max: number;
  }[];
  preset?: string;
};

export type Inset = {
  /** locator, or detail with bbox. */
  kind: string;
  bbox?: Box;
  /** Or a dataset: a locator's surroundings. */
  layer?: string;
  title?: string;
  position?: string;
  width_mm?: number;
};

export type Sheet = {
  /** report (160 mm wide), journal (140 mm, no title), poster (A1), or planning (China's planning sheet, A3). */
  template?: string;
  /** single, double or none. */
  frame?: string;
  /** Draw at the next round scale at which the subject fits, and print it. */
  round_scale?: boolean;
  /** Room around the subject, in percent of the frame. */
  margin?: number;
  /** A layer or dataset of polygons, outside which the map fades. */
  mask?: string;
  /** 1 blanks the outside. By default 0.7. */
  mask_opacity?: number;
  /** The plan's name, at the left above the frame. The title then goes to the right. */
  plan?: string;
  /** The signature below the frame: who compiled it, and when. */
  sign_left?: string;
  /** Likewise, who drew it. */
  sign_right?: string;
  /** The path of a PNG, JPEG or SVG. */
  logo?: string;
  /** A table of 8 or 16 directions and their frequencies, for a wind rose in place of the north arrow. */
  winds?: string;
  /** Boxes of text: [{text, title?, position?}]. A position is a corner such as top-left, or right; by default one that covers no data. */
  texts?: {
    title?: string;
    text: string;
    position?: string;
  }[];
  /** [{dataset, kind, x, y: [fields], title?, x_title?, y_title?, bins?, fit?, position?}], as for the operation chart. */
  charts?: SheetChart[];
};

export type SheetChart = {
  dataset: string;
  kind: string;
  x?: string;
  y?: string[];
  title?: string;
  x_title?: string;
  y_title?: string;
  bins?: number;
  fit?: boolean;
  position?: string;
};

export type MoreStyle = {
  /** One of the dashes, for lines and outlines. */
  dash?: string;
  /** The colour of a line's edges. */
  casing?: string;
  /** true shows the direction of lines. */
  arrows?: boolean;
  /** The colour of a halo band along a boundary. */
  band?: string;
  /** Draws the hatch in this colour, over the fill. */
  hatch_color?: string;
  /** Turns markers clockwise, in degrees. */
  rotation?: number;
  /** A field of degrees clockwise from north. */
  rotation_column?: string;
  /** For ranges, from the lowest: [{label?, color?, size?, marker?, hatch?, dash?, casing?}]. Wider lines are drawn on top. */
  class_symbols?: {
    label?: string;
    color?: string;
    marker?: string;
    hatch?: string;
    dash?: string;
    casing?: string;
    size?: number;
  }[];
  /** true draws only the values in categories. */
  hide_others?: boolean;
  /** Bivariate colours: the thirds of column, crossed with the thirds of this. */
  second_column?: string;
  /** What a bivariate legend calls the two columns. */
  axis_titles?: [string, string];
  /** {kind: pie, bar or dots, columns, labels?, colors?, per_dot?}. dots is a dot density map. size is the largest radius. {} clears it. */
  diagram?: {
    kind?: string;
    columns?: string[];
    labels?: string[];
    colors?: string[];
    per_dot?: number;
  };
  /** A field that is written under label, as a fraction. */
  label_below?: string;
  /** A field whose greater values are labelled first. By default the field of size or colour. */
  label_priority?: string;
  /** true for bold labels. */
  label_bold?: boolean;
};

export type Image = {
  size: number;
  parts: {
    paths: number[][];
    fill?: string;
    stroke?: string;
    width?: number;
  }[];
  hatch?: string;
};

export type Diagram = {
  kind: string;
  colors: string[];
  radius: number;
  largest: number;
};

export type Images = {
  "alidade:images"?: Record<string, Image>;
  "alidade:diagrams"?: Record<string, Diagram>;
};

export type Key = {
  layer?: string;
  group?: string;
  title?: string;
  caption?: string;
  entries?: {
    label: string;
    color: string;
    count?: number;
    shape: string;
    opacity: number;
    outline?: string;
    outline_width?: number;
    size?: number;
    dash?: string;
    casing?: string;
    band?: string;
    image?: string;
    unfilled?: boolean;
  }[];
  bar?: {
    colors: string[];
    ticks: {
      at: number;
      label: string;
    }[];
  };
  matrix?: {
    titles: [string, string];
    limits: [string[], string[]];
  };
  images?: Record<string, Image>;
};

export type Scene = {
  map: string;
  revision: number;
  approvedBy: string;
  document: MapDocument;
  style: StyleSpecification;
  sides: string[][];
  keys: Record<string, Key[]>;
  legend: Key[];
  credits: string;
  terrain: Record<string, string>;
  problem?: string;
  notes?: Note[];
  warnings?: Note[];
};

export type ReviewState = {
  approved: boolean;
  approved_by?: string;
  approved_at?: string;
  required: boolean;
  items: {
    /** written, legend_misses, labels_dropped, mixed_language, empty_layer, no_credit, stale_data or doubtful_data */
    kind: string;
    text: string;
  }[];
};

export type WebPage = {
  title: string;
  subtitle: string;
  credits: string;
  chinese: boolean;
  globe: boolean;
  style: StyleSpecification;
  baseStyle?: string;
  embedded: Record<string, {
    blob: number;
    tiles?: Record<string, [number, number]>;
  }>;
  layers: {
    id: string;
    name: string;
    fields?: string[];
    rows?: number;
  }[];
  keys?: Key[];
  legendTitle: string;
  view: View;
  sides: {
    title?: string;
    layers?: string[];
  }[];
  swipe?: {
    left?: string[];
    right?: string[];
    position?: number;
    horizontal?: boolean;
  };
  story?: Stop[];
  bookmarks?: Stop[];
};

export type StepDefinition = {
  name: string;
  description: string;
  reason?: string;
  draft?: boolean;
  inputs?: Record<string, string>;
  outputs?: string[];
  sql?: string;
  operation?: string;
  params?: Record<string, unknown>;
  script?: string;
  map?: Record<string, unknown>;
  document?: string;
  checks?: {
    name: string;
    sql: string;
  }[];
  deliver?: boolean;
  format?: string;
};

export type StepKind = "document" | "map" | "operation" | "script" | "sql";

export type StaleCause = "edited" | "input_changed" | "output_gone" | "waiting";

export type StepState = "current" | "failed" | "interrupted" | "not_run" | "ran" | "reused" | "running" | "stale" | "unpublished";

export type StepOutput = {
  name: string;
  dataset?: string;
  rows?: number;
  map?: string;
};

export type WorkflowInput = {
  name: string;
  dataset: string;
  optional?: boolean;
  steps: string[];
};

export type WorkflowParameter = {
  /** string, integer, number or boolean. */
  type: string;
  description: string;
  default?: unknown;
  /** Without a default, it is NULL when left out. */
  optional?: boolean;
  /** A number needs min and max. */
  min?: number;
  max?: number;
  /** For a string; 200 by default. */
  max_length?: number;
  one_of?: string[];
};

export type Run = {
  run: number;
  state: string;
  caller: string;
  reason?: string;
  started: string;
};

export type Checked = {
  name: string;
  sql?: string;
  passed: boolean;
  found?: string;
};

export type Item = {
  id: string;
  shelf: Shelf;
  kind: ItemKind;
  /** What the other tools call it. */
  name: string;
  title?: string;
  /** Its reason, purpose or description. */
  about?: string;
  /** vector, table or raster. */
  holds?: string;
  /** The revision of a map that the file is of. */
  shows?: string;
  version?: number;
  rows?: number;
  bytes?: number;
  /** Its layers, steps or turns. */
  parts?: number;
  /** Of a run. */
  state?: string;
  /** What it was made from has changed since. */
  stale?: boolean;
  approved?: boolean;
  download?: boolean;
  tool?: string;
  by?: string;
  time?: string;
  /** The ids of the data and maps that went into it. */
  made_from?: string[];
  /** The ids of its conversation, run and workflow. */
  made_in?: string[];
};

export type ItemKind = "conversation" | "dataset" | "document" | "export" | "file" | "map" | "report" | "run" | "table" | "template" | "word_template" | "workflow";

export type Shelf = "process" | "results" | "sources" | "templates";

export type Excerpt = {
  passages?: {
    page?: number;
    heading?: string;
    text: string;
  }[];
  pages?: number;
  more?: boolean;
  problem?: string;
};

export type OpenedItem = {
  id: string;
  shelf: Shelf;
  kind: ItemKind;
  /** What the other tools call it. */
  name: string;
  title?: string;
  /** Its reason, purpose or description. */
  about?: string;
  /** vector, table or raster. */
  holds?: string;
  /** The revision of a map that the file is of. */
  shows?: string;
  version?: number;
  rows?: number;
  bytes?: number;
  /** Its layers, steps or turns. */
  parts?: number;
  /** Of a run. */
  state?: string;
  /** What it was made from has changed since. */
  stale?: boolean;
  approved?: boolean;
  download?: boolean;
  tool?: string;
  by?: string;
  time?: string;
  /** The ids of the data and maps that went into it. */
  made_from?: string[];
  /** The ids of its conversation, run and workflow. */
  made_in?: string[];
  /** The ids of what it went into. */
  used_in?: string[];
  /** The ids of what this conversation, run or workflow made. */
  made?: string[];
  /** Of a map or a template, bottom first. */
  layers?: {
    id: string;
    name: string;
    kind: string;
    dataset?: string;
    scheme?: string;
    columns?: string[];
  }[];
  steps?: {
    name: string;
    about?: string;
    deliver?: boolean;
  }[];
  excerpt?: Excerpt;
  attached?: boolean;
};

export type ChatEvent = {
  /** Rises through the conversation. Resume with it as Last-Event-ID. */
  id: number;
  type: ChatEventKind;
  turn: number;
  /** start: the question. text: the next piece of a message. message: the whole of it, which replaces the pieces. end: the answer, if the turn is done. */
  text?: string;
  /** The named agent that is acting, if it is not the assistant itself. */
  agent?: string;
  /** start, end. */
  conversation?: string;
  /** start: absent when the command was recognised without one. */
  model?: string;
  /** start: history that the client brought. */
  earlier?: {
    role: string;
    content: string;
  }[];
  /** start: the cited items and attached files, as the model is told of them. */
  cited?: OpenedItem[];
  /** Ties a tool_call to its progress and its tool_result. */
  call?: string;
  tool?: string;
  /** tool_call, with any SQL. If the model's were not a JSON object, they are in text. */
  arguments?: Record<string, unknown>;
  /** progress: from 0 to 1. */
  share?: number;
  /** tool_result: the tool's reply, with its notes or its error. */
  result?: Record<string, unknown>;
  /** notice. */
  code?: string;
  /** notice: the corrected query, in a note that another Alidade sent. */
  sql?: string;
  /** notice: that query's answer. */
  figure?: number;
  /** end: done, failed or cancelled. */
  status?: string;
  /** end: why it is not done. */
  error?: Fault;
  /** end: the tokens of the whole turn. */
  usage?: {
    input_tokens: number;
    output_tokens: number;
  };
  /** end: what the turn changed. The prompt undo, with this turn as undo_turn, takes all of it back. */
  changes?: string[];
};

export type ChatEventKind = "end" | "message" | "notice" | "progress" | "start" | "summary" | "text" | "tool_call" | "tool_result";

export type SavedConversation = {
  id: string;
  title: string;
  turns: number;
  map?: string;
  profile?: string;
  updated: string;
  running: boolean;
};

export type Session = {
  signedIn: boolean;
  byLink: boolean;
  byToken: boolean;
  id?: string;
  person?: string;
  caller?: string;
  role?: Role;
  area?: string;
};

export type Pulse = {
  changes: string;
  conversations: string;
  runs: string;
  maps: {
    name: string;
    title: string;
    revision: number;
    approved: boolean;
  }[];
  undo?: Change;
  redo?: Change;
  jobs: Job[];
  latest?: Change;
  bundle: string;
  process: string;
};

export type Selection = {
  dataset: string;
  layer?: string;
  rows: number[];
};

export type Revision = {
  revision: number;
  summary: string;
  caller: string;
  time: string;
  approvedBy: string;
};

export type Choices = {
  project: string;
  ramps: {
    name: string;
    suits: string;
    colors: string[];
  }[];
  operations: Operation[];
  basemaps: string[];
  papers: string[];
  presets: string[];
  markers: string[];
  hatches: string[];
  dashes: string[];
  mapFormats: string[];
  rasterFormats: string[];
  dataFormats: string[];
  formatNames: {
    extension: string;
    english: string;
    chinese: string;
  }[];
};

export type Operation = {
  name: string;
  group: string;
  summary: string;
  chinese: string;
  example: string;
  params: Param[];
};

export type Param = {
  name: string;
  type: string;
  optional: boolean;
  default: string;
  oneOf?: string[];
  meaning: string;
  of: string;
};

export type UserSettings = {
  profiles: Profile[];
  default: string;
  sources: string[];
  hasTianditu: boolean;
  withholdSamples: boolean;
  ragflow: {
    datasets: string[];
    hasKey: boolean;
    url: string;
  };
};

export type Profile = {
  name: string;
  provider: string;
  model: string;
  url: string;
  region: string;
  awsCredentials: boolean;
  images?: boolean;
  contextTokens: number;
  hasKey: boolean;
};

export type RagflowState = {
  ok: boolean;
  problem?: Fault;
  datasets: {
    name: string;
    documents: number;
    chunks: number;
  }[];
};

export type SourceTrial = {
  tables: number;
  findings?: {
    code: string;
    dataset?: string;
    message: string;
    fatal?: boolean;
  }[];
};

/** The codes of the notes that only describe the method. */
export const methodCodes = ["measure","crs_transformed","crs_assumed","encoding_guessed","curves_linearised","ran_on_source"];

export type AgentTools = {
  status: {
    args: {
      /** Also list the spatial SQL functions with their arguments. */
      functions?: boolean;
    };
    result: {
      versions: Record<string, string>;
      project: string;
      roots: {
        path: string;
        writable: boolean;
      }[];
      /** Databases that are configured beside the files. */
      sources: string[];
      /** The sources that are Sedona clusters. SQL on one alone runs there. */
      clusters?: string[];
      /** That of the caller's token. */
      role?: Role;
      /** All that the caller's token may see. */
      area?: string;
      saved_datasets: number;
      limits: {
        memory_mb: number;
        spill_mb: number;
        seconds: number;
        job_after_seconds: number;
        workers: number;
        sql_bytes: number;
        reply_bytes: number;
        reply_rows: number;
      };
      functions?: string[];
      /** What the user has open in the workbench, if anything. */
      screen?: {
        map?: string;
        /** West, south, east, north. */
        bbox?: Box;
        zoom?: number;
        selected_layer?: string;
        selected_rows?: number;
        /** Reads the selected rows. */
        selection_sql?: string;
      };
    };
  };
  use_project: {
    args: {
      /** A folder inside the first root, absolute or relative. */
      folder: string;
    };
    result: {
      project: string;
      saved_datasets: number;
    };
  };
  list_data: {
    args: {
      /** Only datasets whose path or layer holds this text, in any case. */
      filter?: string;
      /** next_offset from the previous page. */
      offset?: number;
    };
    result: {
      datasets: Dataset[];
      next_offset?: number;
      unreadable?: {
        path: string;
        problem: string;
      }[];
      notes?: Note[];
    };
  };
  describe_data: {
    args: {
      /** A name or path from list_data; name@2 is a saved version. */
      dataset: string;
      /** Up to 10 fields to profile over all rows: nulls, range, mean and commonest values. */
      fields?: string[];
      /** next_offset, when the fields or bands do not fit one reply. */
      offset?: number;
    };
    result: {
      dataset: string;
      kind: DatasetKind;
      /** A table in a database. It has no versions, and is read afresh each time. */
      live?: boolean;
      /** How many versions a saved name has had. Read one as name@n. */
      versions?: number;
      rows?: number;
      /** EPSG:n where it has one, else its name. Absent when unknown. */
      crs?: string;
      crs_name?: string;
      /** The unit of coordinates. Measures are metres whatever it is. */
      coordinate_unit?: string;
      /** xmin, ymin, xmax, ymax in the CRS. */
      extent?: number[];
      /** West, south, east, north. West is the greater across 180°. */
      extent_lonlat?: number[];
      geometry_types?: string[];
      /** Geometries that break the simple-feature rules. */
      invalid?: number;
      /** Rows whose geometry is NULL or empty. */
      without_geometry?: number;
      raster?: {
        title?: string;
        width: number;
        height: number;
        cell_size: [number, number];
        bands: {
          type: string;
          description?: string;
          unit?: string;
          nodata?: string;
          scale?: number;
          offset?: number;
          min?: number;
          max?: number;
          mean?: number;
          classes?: Record<string, string>;
          sampled?: boolean;
        }[];
      };
      fields?: {
        name: string;
        type: string;
        alias?: string;
        /** The stored values of a coded domain, and what each means. */
        codes?: Record<string, unknown>;
        more_codes?: number;
      }[];
      next_offset?: number;
      profile?: {
        field: string;
        nulls: number;
        distinct: number;
        min?: unknown;
        max?: unknown;
        mean?: unknown;
        median?: unknown;
        sum?: unknown;
        /** The commonest values. */
        top?: {
          value: unknown;
          count: number;
          label?: string;
        }[];
      }[];
      sample?: Record<string, unknown>[];
      notes?: Note[];
    };
  };
  run_sql: {
    args: {
      /** One SELECT, with WITH if needed. */
      sql: string;
      /** Keep the whole result under this name, for later queries and export. */
      save_as?: string;
      /** Allow save_as to add a version to an existing name. */
      overwrite?: boolean;
      /** Why it is saved, in a sentence, for lineage. */
      reason?: string;
      /** Rows to show: at most 1000, and by default 50, or 10 of a longer result that is saved. It does not limit what is counted or saved. */
      limit?: number;
      /** Rows to skip. Page only with ORDER BY. */
      offset?: number;
    };
    result: {
      columns: string[];
      rows: unknown[][];
      /** Rows in the whole result. */
      row_count: number;
      /** Whether there are rows that are not shown. */
      truncated: boolean;
      next_offset?: number;
      dataset?: string;
      version?: number;
      notes?: Note[];
    };
  };
  import_data: {
    args: {
      /** A file, layer, saved dataset or public URL, such as of a FeatureServer, MapServer, WFS or OGC API. A layer follows a URL after #. */
      source: string;
      /** The name to save it under. */
      save_as: string;
      /** Keep what meets west, south, east, north, in degrees. */
      bbox?: Box;
      /** Keep what passes this SQL condition. */
      where?: string;
      /** What the coordinates ARE in: EPSG:n, WKT, a PROJ string, or 'local' for a site grid in metres. This labels and does not move them, except that GCJ-02 (Amap, Tencent) and BD-09 (Baidu) are converted to WGS 84. */
      crs?: string;
      /** Such as UTF-8, GBK, Big5 or Windows-1252. */
      encoding?: string;
      /** The column of longitude or easting. */
      x?: string;
      /** The column of latitude or northing. */
      y?: string;
      /** The column of WKT geometry. */
      wkt?: string;
      /** Tables: do not make geometry from any column. */
      no_geometry?: boolean;
      /** Tables: the row of column names, from 1; -1 for none. */
      header_row?: number;
      /** Text tables: the character between cells. */
      separator?: string;
      /** The decimal mark, '.' or ','. */
      decimal?: string;
      /** dmy, mdy or ymd. */
      date_order?: string;
      /** Column name to VARCHAR, BIGINT, DOUBLE, BOOLEAN, DATE or TIMESTAMP. */
      types?: Record<string, string>;
      /** Rasters: the undeclared fill values; [] for none. */
      nodata?: number[];
      /** Rasters: believe the file, aux or world_file. */
      placement?: string;
      /** Allow adding a version to an existing name. */
      overwrite?: boolean;
      /** Why, in a sentence, for lineage. */
      reason?: string;
    };
    result: {
      dataset: string;
      version: number;
      kind: DatasetKind;
      rows?: number;
      crs?: string;
      extent?: number[];
      /** Check that this is where the data should be. */
      extent_lonlat?: number[];
      notes?: Note[];
    };
  };
  export_data: {
    args: {
      /** A saved dataset or a file. To export a query, run it with save_as first. */
      dataset: string;
      /** Where in the project, such as out/sites.gpkg. For .gpkg and .gdb a layer may follow, as in out/plan.gdb/sites or plan.gdb/feature_dataset/sites, which adds to an earlier export. */
      path: string;
      /** Transform to this CRS. By default the dataset's own, or WGS 84 for GeoJSON and KML. */
      crs?: string;
      /** GBK, for a .shp. */
      encoding?: string;
      /** Replace an earlier export, which is archived. An original is never replaced. */
      overwrite?: boolean;
      /** Why, in a sentence, for lineage. */
      reason?: string;
    };
    result: {
      path: string;
      rows?: number;
      crs?: string;
      notes?: Note[];
    };
  };
  delete_data: {
    args: {
      /** The name of a saved dataset. */
      dataset: string;
      /** Must be true. */
      confirm: boolean;
      /** Why, in a sentence, for the history. */
      reason?: string;
    };
    result: {
      dataset: string;
      /** The version that was current. It can still be read under this name. */
      archived: string;
    };
  };
  undo: {
    args: {
      /** A saved dataset, map, workflow or exported path. By default, what you changed last on this connection. */
      target?: string;
      /** Repeat the change that was undone last. */
      redo?: boolean;
    };
    result: {
      undone?: string;
      redone?: string;
      target: string;
      /** The state that the target is in now. */
      now: string;
      notes?: Note[];
    };
  };
  lineage: {
    args: {
      /** A saved dataset, a version, an exported file or an original. */
      dataset: string;
      /** List what was made from it, instead of what it was made from. */
      downstream?: boolean;
      /** How many steps away to go. By default, all the way. */
      depth?: number;
      /** Add long SQL in full, whole fingerprints, each step's notes and library versions. */
      detail?: boolean;
      /** next_offset from the previous page. */
      offset?: number;
    };
    result: {
      dataset: string;
      explanation: string;
      /** Oldest first. */
      steps: {
        output: string;
        rows?: number;
        /** The output has since been replaced, deleted or undone. */
        archived?: boolean;
        tool: string;
        sql?: string;
        params?: Record<string, unknown>;
        inputs?: {
          dataset: string;
          fingerprint: string;
          /** The file is different now, or gone. */
          changed_since?: boolean;
        }[];
        /** The run that made it, with its parameters and the results of its checks. */
        run?: {
          workflow?: string;
          key?: string;
          step?: string;
          run?: number;
          values?: Record<string, unknown>;
          checks?: Checked[];
        };
        /** What the names in a workflow's code stood for. */
        names?: Record<string, string>;
        reason?: string;
        caller: string;
        time: string;
        note_codes?: string[];
        /** Those with a corrected query or figure; with detail, all. */
        notes?: Note[];
        libraries?: Record<string, string>;
      }[];
      next_offset?: number;
      notes?: Note[];
    };
  };
  get_job: {
    args: {
      /** Leave out to list recent jobs. */
      job_id?: string;
      /** Wait up to this long, at most 45, for it to end. */
      wait_seconds?: number;
      /** Add its log. */
      logs?: boolean;
    };
    result: {
      job_id?: string;
      tool?: string;
      /** queued, running, done, failed or cancelled. */
      state?: JobState;
      /** The finished share, from 0 to 1, of the step that message names. */
      progress?: number;
      message?: string;
      /** What the call would have returned, or its error. */
      result?: Record<string, unknown>;
      logs?: string[];
      jobs?: Job[];
    };
  };
  cancel_job: {
    args: {
      job_id: string;
      /** How long to wait for it to stop; 2 by default. */
      wait_seconds?: number;
      /** Add its log. */
      logs?: boolean;
    };
    result: {
      job_id?: string;
      tool?: string;
      /** queued, running, done, failed or cancelled. */
      state?: JobState;
      /** The finished share, from 0 to 1, of the step that message names. */
      progress?: number;
      message?: string;
      /** What the call would have returned, or its error. */
      result?: Record<string, unknown>;
      logs?: string[];
      jobs?: Job[];
    };
  };
  search_operations: {
    args: {
      /** What you want done, in English or Chinese, or a name from ArcGIS or QGIS. Without it, every name is listed. */
      query?: string;
      /** By default 4. */
      limit?: number;
    };
    result: {
      /** The best fit first. */
      operations: {
        name: string;
        summary: string;
        summary_zh: string;
        params: {
          name: string;
          type: string;
          optional?: boolean;
          default?: string;
          one_of?: string[];
          meaning?: string;
        }[];
        example: Record<string, unknown>;
      }[];
      /** Every operation, by group, when nothing was asked or found. */
      names?: Record<string, string[]>;
      /** How to write the parameters. */
      types?: string;
      notes?: Note[];
    };
  };
  run_operation: {
    args: {
      operation: string;
      /** As search_operations lists them. A distance is metres, or text such as '2 km'. */
      params: Record<string, unknown>;
      /** The result's name. By default one is made up. */
      save_as?: string;
      /** Allow save_as to add a version to an existing name. */
      overwrite?: boolean;
      /** Why, in a sentence, for lineage. */
      reason?: string;
    };
    result: {
      dataset?: string;
      version?: number;
      rows?: number;
      /** The sum over the result's rows. */
      area_m2?: number;
      length_m?: number;
      /** Of a raster. */
      crs?: string;
      raster?: {
        title?: string;
        width: number;
        height: number;
        cell_size: [number, number];
        bands: {
          type: string;
          description?: string;
          unit?: string;
          nodata?: string;
          scale?: number;
          offset?: number;
          min?: number;
          max?: number;
          mean?: number;
          classes?: Record<string, string>;
          sampled?: boolean;
        }[];
      };
      /** The same for what went in. */
      inputs?: {
        dataset: string;
        rows: number;
        area_m2?: number;
        length_m?: number;
      }[];
      /** Figures that are not in a dataset. */
      values?: Record<string, unknown>;
      /** A chart's PNG in the project, for an hour. Over MCP it also comes as an image. */
      picture?: string;
      notes?: Note[];
      preview?: {
        columns: string[];
        rows: unknown[][];
        /** Whether there are more rows, which run_sql reads. */
        truncated: boolean;
      };
    };
  };
  list_catalog: {
    args: Record<string, never>;
    result: {
      basemaps: {
        name: string;
        about: string;
      }[];
      ramps: Record<string, string[]>;
      legend_presets: string[];
      paper_sizes: string[];
      projections: string[];
      exports: string[];
      markers: string[];
      hatches: string[];
      dashes: string[];
      /** The members of style_layer's more. */
      style_layer_more: Record<string, string>;
      /** The members of update_map's sheet. */
      update_map_sheet: Record<string, string>;
    };
  };
  create_map: {
    args: {
      /** Its name. */
      map: string;
      /** A Chinese title makes the legend Chinese. */
      title?: string;
      /** What it should show, for the reviewer. */
      purpose?: string;
      /** land (offline, the default), none, or one from list_catalog. */
      basemap?: string;
      /** A GeoLibre project file, a map to copy, or template:NAME, such as planning, report, journal or poster. */
      source?: string;
      /** Other data for the source's layers: {layer: dataset}. add_layer adds layers. */
      datasets?: Record<string, string>;
      overwrite?: boolean;
      reason?: string;
    };
    result: {
      map: string;
      revision: number;
      layers?: string[];
      layer?: {
        name: string;
        id: string;
        kind: string;
        visible: boolean;
        opacity: number;
        dataset?: string;
        /** The name under which other tools read just the data that it shows. */
        pinned?: string;
        /** It follows a table in a database, until the map is approved. */
        live?: boolean;
        url?: string;
        rows?: number;
        column?: string;
        scheme?: string;
        filter?: string;
        credit?: string;
      };
      legend?: {
        label: string;
        color: string;
        /** Rows, or a raster's cells. */
        count?: number;
      }[];
      template?: string;
      notes?: Note[];
    };
  };
  add_layer: {
    args: {
      map: string;
      dataset?: string;
      /** In place of dataset. */
      url?: string;
      /** What the legend calls it. */
      name?: string;
      /** Its legend heading, with units. */
      title?: string;
      /** Who made the data. */
      credit?: string;
      license?: string;
      visible?: boolean;
      opacity?: number;
      /** 0 is the bottom. */
      index?: number;
      /** Of the url, if it is not plain: file, cog, xyz, wms, wmts, vector-tiles, pmtiles, image; for GeoLibre only, 3d-tiles, lidar, czml. */
      type?: string;
      /** Of a WMS, WMTS or vector tiles. */
      sublayers?: string[];
      /** West, south, east, north: an image's place, or the part of a url to read. */
      bbox?: Box;
      /** SQL: the part of a url to read. */
      where?: string;
      /** Lifts 3d-tiles, in metres. */
      altitude?: number;
      /** Fail unless this is the current one. */
      revision?: number;
      reason?: string;
    };
    result: {
      map: string;
      revision: number;
      layers?: string[];
      layer?: {
        name: string;
        id: string;
        kind: string;
        visible: boolean;
        opacity: number;
        dataset?: string;
        /** The name under which other tools read just the data that it shows. */
        pinned?: string;
        /** It follows a table in a database, until the map is approved. */
        live?: boolean;
        url?: string;
        rows?: number;
        column?: string;
        scheme?: string;
        filter?: string;
        credit?: string;
      };
      legend?: {
        label: string;
        color: string;
        /** Rows, or a raster's cells. */
        count?: number;
      }[];
      template?: string;
      notes?: Note[];
    };
  };
  style_layer: {
    args: {
      map: string;
      /** Its name or id. */
      layer: string;
      /** The field to colour by, or a heat map's weight. */
      column?: string;
      /** single, categories, natural-breaks (the default for numbers), quantile, equal-interval, manual, heatmap, or stretch for a raster. */
      scheme?: string;
      classes?: number;
      /** For manual. A value on a break is in the class above. */
      breaks?: number[];
      /** A name from list_catalog, with _r to reverse it, or colours between commas. */
      ramp?: string;
      /** gbt21010 (China's land use), osm-roads, or another in list_catalog. */
      preset?: string;
      categories?: Category[];
      /** A table whose first columns are value, label and optionally colour. */
      lookup?: string;
      /** One colour for all. none gives outlines only. */
      color?: string;
      fill_opacity?: number;
      /** A colour. */
      outline?: string;
      outline_width?: number;
      /** Point radius or line width in pixels; with size_column, the largest. */
      size?: number;
      dashed?: boolean;
      /** A shape or icon in list_catalog, or an .svg file. */
      marker?: string;
      /** Such as diagonal. */
      hatch?: string;
      /** For proportional symbols. */
      size_column?: string;
      /** Extrudes polygons, in metres. */
      height_column?: string;
      height_scale?: number;
      /** Of a heat map, in metres. */
      radius?: number;
      /** A field, or a SQL expression. */
      label?: string;
      /** A SQL condition: label only these. */
      label_filter?: string;
      label_size?: number;
      label_color?: string;
      /** A SQL condition. */
      filter?: string;
      /** Fields for a click. HTML holds only these and the styled and labelled ones. */
      popup?: string[];
      min_zoom?: number;
      max_zoom?: number;
      /** Raster: one, or red, green, blue. */
      bands?: number[];
      /** Raster: the min and max of the stretch. */
      range?: number[];
      hillshade?: boolean;
      /** Raster: values to leave out. */
      nodata?: number[];
      /** Start from a .qml, .sld or .lyrx. */
      file?: string;
      /** Casing, dashes, rotation, bivariate, dots, pies, fractions: see list_catalog. */
      more?: Record<string, unknown>;
      /** Its legend heading, with units. */
      title?: string;
      /** Fail unless this is the current one. */
      revision?: number;
      reason?: string;
    };
    result: {
      map: string;
      revision: number;
      layers?: string[];
      layer?: {
        name: string;
        id: string;
        kind: string;
        visible: boolean;
        opacity: number;
        dataset?: string;
        /** The name under which other tools read just the data that it shows. */
        pinned?: string;
        /** It follows a table in a database, until the map is approved. */
        live?: boolean;
        url?: string;
        rows?: number;
        column?: string;
        scheme?: string;
        filter?: string;
        credit?: string;
      };
      legend?: {
        label: string;
        color: string;
        /** Rows, or a raster's cells. */
        count?: number;
      }[];
      template?: string;
      notes?: Note[];
    };
  };
  update_layer: {
    args: {
      map: string;
      layer: string;
      name?: string;
      /** Its legend heading, with units. */
      title?: string;
      /** Who made the data. */
      credit?: string;
      license?: string;
      visible?: boolean;
      opacity?: number;
      /** 0 is the bottom. */
      index?: number;
      /** Read its dataset again. */
      refresh?: boolean;
      /** Show this instead, in the same style. */
      dataset?: string;
      remove?: boolean;
      /** Fail unless this is the current one. */
      revision?: number;
      reason?: string;
    };
    result: {
      map: string;
      revision: number;
      layers?: string[];
      layer?: {
        name: string;
        id: string;
        kind: string;
        visible: boolean;
        opacity: number;
        dataset?: string;
        /** The name under which other tools read just the data that it shows. */
        pinned?: string;
        /** It follows a table in a database, until the map is approved. */
        live?: boolean;
        url?: string;
        rows?: number;
        column?: string;
        scheme?: string;
        filter?: string;
        credit?: string;
      };
      legend?: {
        label: string;
        color: string;
        /** Rows, or a raster's cells. */
        count?: number;
      }[];
      template?: string;
      notes?: Note[];
    };
  };
  update_map: {
    args: {
      map: string;
      title?: string;
      subtitle?: string;
      purpose?: string;
      credit?: string;
      basemap?: string;
      /** Fit a layer, or bbox [west, south, east, north], or center [lon, lat] with zoom. {} fits all data. */
      view?: View;
      /** auto, equal-earth, albers, azimuthal, mercator or a CRS. */
      projection?: string;
      page?: {
        paper?: string;
        /** landscape or portrait */
        orientation?: string;
        dpi?: number;
      };
      /** It is automatic. items, color_bars and preset add to it. */
      legend?: Legend;
      /** The denominator. 0 fits the view. */
      scale?: number;
      grid?: {
        /** graticule, or grid for projected coordinates. */
        kind?: string;
        /** Degrees or metres. */
        interval?: number;
        ticks?: boolean;
      };
      insets?: Inset[];
      /** A sheet for each feature, in one PDF. */
      series?: {
        /** Or a layer. */
        dataset?: string;
        /** The field for {name} in the title. */
        name?: string;
      };
      /** Template, round scale, frame, mask, texts, charts, logo, wind rose, signature: see list_catalog. Members left out stay. */
      sheet?: Record<string, unknown>;
      scale_bar?: boolean;
      north_arrow?: boolean;
      globe?: boolean;
      /** Layers for each side of a divider. */
      swipe?: {
        left?: string[];
        right?: string[];
        position?: number;
        horizontal?: boolean;
      };
      /** Small maps with one view. A layer in no pane is in all. Give theirs the same breaks. */
      panes?: {
        title?: string;
        layers?: string[];
      }[];
      /** Chapters, for HTML. layers lists those shown. */
      story?: Stop[];
      bookmarks?: Stop[];
      /** What a person should check. */
      review_items?: string[];
      /** For GeoLibre: maplibre or cesium. */
      renderer?: string;
      /** Keep its design under this name, for create_map. */
      save_template?: string;
      /** Fail unless this is the current one. */
      revision?: number;
      reason?: string;
    };
    result: {
      map: string;
      revision: number;
      layers?: string[];
      layer?: {
        name: string;
        id: string;
        kind: string;
        visible: boolean;
        opacity: number;
        dataset?: string;
        /** The name under which other tools read just the data that it shows. */
        pinned?: string;
        /** It follows a table in a database, until the map is approved. */
        live?: boolean;
        url?: string;
        rows?: number;
        column?: string;
        scheme?: string;
        filter?: string;
        credit?: string;
      };
      legend?: {
        label: string;
        color: string;
        /** Rows, or a raster's cells. */
        count?: number;
      }[];
      template?: string;
      notes?: Note[];
    };
  };
  describe_map: {
    args: {
      /** name@3 is a revision. */
      map?: string;
      /** Gives this layer's style and legend. */
      layer?: string;
    };
    result: {
      maps?: {
        map: string;
        title?: string;
        revision: number;
        approved: boolean;
      }[];
      map?: string;
      revision?: number;
      title?: string;
      purpose?: string;
      basemap?: string;
      /** Bottom first. */
      layers?: {
        name: string;
        id: string;
        kind: string;
        visible: boolean;
        opacity: number;
        dataset?: string;
        /** The name under which other tools read just the data that it shows. */
        pinned?: string;
        /** It follows a table in a database, until the map is approved. */
        live?: boolean;
        url?: string;
        rows?: number;
        column?: string;
        scheme?: string;
        filter?: string;
        credit?: string;
      }[];
      style?: Record<string, unknown>;
      legend?: {
        label: string;
        color: string;
        /** Rows, or a raster's cells. */
        count?: number;
      }[];
      /** The rest of what update_map sets. */
      settings?: Record<string, unknown>;
      review?: ReviewState;
      history?: {
        revision: number;
        edit: string;
        caller: string;
        time: string;
      }[];
      exports?: {
        path: string;
        revision: number;
        time: string;
      }[];
      notes?: Note[];
    };
  };
  show_map: {
    args: {
      map?: string;
      /** In place of map, for a quick look. */
      dataset?: string;
      /** Look here, without changing the map. */
      view?: View;
      /** Of a series. */
      sheet?: number;
    };
    result: {
      map?: string;
      revision?: number;
      /** The PNG's path in the project, for an hour. Over MCP it also comes as an image. */
      picture: string;
      bbox: Box;
      zoom: number;
      projection: string;
      /** The denominator of a fixed or round scale. */
      scale?: number;
      sheets?: number;
      notes?: Note[];
    };
  };
  export_map: {
    args: {
      map: string;
      path: string;
      /** For .qml. */
      layer?: string;
      overwrite?: boolean;
      reason?: string;
    };
    result: {
      path: string;
      map: string;
      revision: number;
      approved_by?: string;
      /** The fields whose values are in a page or a project. */
      layers?: {
        name: string;
        fields: string[];
        hidden?: boolean;
      }[];
      notes?: Note[];
    };
  };
  save_step: {
    args: {
      workflow: string;
      step?: string;
      /** What it does, in plain words; a new step needs one. Without step, the workflow's. */
      description?: string;
      /** The workflow's. */
      title?: string;
      reason?: string;
      sql?: string;
      operation?: string;
      /** The operation's. */
      params?: Record<string, unknown>;
      /** As in run_workflow. */
      script?: string;
      /** A map to draw again and export in each run. */
      map?: string;
      /** Markdown for write_document. */
      document?: string;
      /** Name used in the code: dataset or @step.output. */
      inputs?: Record<string, string>;
      /** By default one, result. */
      outputs?: string[];
      /** Name: default, or {default, description, min, max}. Use as $name. */
      parameters?: Record<string, unknown>;
      /** Each is a SELECT over the inputs and result whose first column must be true. */
      checks?: {
        name: string;
        sql: string;
      }[];
      /** A trial that is never published. */
      draft?: boolean;
      /** Also write a file, where the project's deliverables go. */
      deliver?: boolean;
      /** Its extension. */
      format?: string;
      remove?: boolean;
      /** In place of step: add every step of this result's lineage. */
      from_dataset?: string;
    };
    result: {
      workflow: string;
      revision: number;
      /** In the order in which they run. */
      steps: string[];
      inputs?: WorkflowInput[];
      notes?: Note[];
    };
  };
  run_workflow: {
    args: {
      /** A name, or an exported folder. */
      workflow?: string;
      /** Input's name: another dataset. */
      inputs?: Record<string, string>;
      parameters?: Record<string, unknown>;
      /** Stop after this one. */
      step?: string;
      /** Recompute everything. */
      force?: boolean;
      /** Publish only if the results equal a folder's recorded ones. */
      verify?: boolean;
      /** Run nothing: free the data of drafts and failed runs. */
      clean?: boolean;
      /** In place of workflow, when no one tool fits: Starlark (Python without import, try or f-strings). It calls the data, operation and map tools as functions. sql(query, name=value) gives all rows as dicts and binds $name; save(name, query or rows) saves; params and inputs are dicts. Set result to return a value. */
      script?: string;
      reason?: string;
    };
    result: {
      workflow?: string;
      run?: number;
      steps?: {
        step: string;
        /** ran, or reused from an earlier run on the same data. */
        state: StepState;
        seconds: number;
        outputs?: StepOutput[];
        checks?: Checked[];
        /** An operation's figures, or a script's variable result. */
        result?: unknown;
        /** What a script printed. */
        log?: string[];
      }[];
      delivered?: string[];
      verified?: {
        match: boolean;
        compared: number;
        differences?: string[];
        circumstances?: string[];
      };
      cleaned?: {
        count: number;
        bytes: number;
      };
      notes?: Note[];
    };
  };
  describe_workflow: {
    args: {
      workflow?: string;
      /** Give its code, log and the versions it read. */
      step?: string;
      /** As it was in this run. */
      run?: number;
    };
    result: {
      workflows?: {
        name: string;
        title?: string;
        description?: string;
        from?: string;
        steps: number;
        problem?: string;
      }[];
      workflow?: string;
      title?: string;
      description?: string;
      from?: string;
      /** Why it cannot run as it is. */
      problem?: Fault;
      inputs?: WorkflowInput[];
      parameters?: Record<string, WorkflowParameter>;
      /** The inputs and parameters of the run, or of the last one. The steps' states are for these. */
      used?: {
        inputs?: Record<string, string>;
        parameters?: Record<string, unknown>;
      };
      steps?: {
        step: string;
        kind: StepKind;
        description: string;
        draft?: boolean;
        reads?: Record<string, string>;
        /** not_run, current, stale, unpublished, failed, running or interrupted. In a run: ran, reused, failed or not_run. */
        state: StepState;
        why?: string;
        /** Of a stale step: waiting, edited, input_changed or output_gone. */
        cause?: StaleCause;
        /** The step that it waits for, or the input that changed. */
        about?: string;
        outputs?: StepOutput[];
        definition?: StepDefinition;
        record?: {
          step: string;
          state: StepState;
          computed_in_run: number;
          seconds: number;
          reads?: {
            name: string;
            dataset: string;
            file?: string;
            fingerprint?: string;
          }[];
          outputs?: StepOutput[];
          files?: string[];
          checks?: Checked[];
          notes?: Note[];
          log?: string[];
          failure?: Fault;
          unsteady?: string;
          key?: string;
          moves?: {
            kind: string;
            target: string;
            state: number;
            summary: string;
          }[];
          /** An operation's figures, or a script's variable result. */
          result?: unknown;
        };
      }[];
      runs?: Run[];
      notes?: Note[];
    };
  };
  export_workflow: {
    args: {
      workflow: string;
      /** A new folder; by default workflows/NAME. */
      path?: string;
      /** In place of path: publish it as a read-only tool of this pack. */
      pack?: string;
      /** The step whose rows that tool gives; by default the last. */
      output?: string;
      overwrite?: boolean;
      reason?: string;
    };
    result: {
      path: string;
      files?: string[];
      tool?: string;
      notes?: Note[];
    };
  };
  search_knowledge: {
    args: {
      /** Key words, in the documents' language. */
      query?: string;
      /** Only this file or folder. */
      file?: string;
      limit?: number;
      /** next_offset from the previous page. */
      offset?: number;
    };
    result: {
      hits: {
        file: string;
        page?: number;
        heading?: string;
        text: string;
        source: string;
        dataset?: string;
        by_meaning?: boolean;
        partial?: boolean;
      }[];
      documents?: {
        file: string;
        pages?: number;
        problem?: string;
        partial?: string;
        derived_from?: string;
      }[];
      next_offset?: number;
      unreadable?: {
        file: string;
        problem: string;
      }[];
      notes?: Note[];
    };
  };
  write_document: {
    args: {
      /** .docx or .xlsx */
      path?: string;
      markdown?: string;
      /** For .xlsx: a sheet for each name or SELECT. */
      datasets?: string[];
      /** A .md file, or an earlier document to rebuild, in place if no path. */
      from?: string;
      overwrite?: boolean;
      reason?: string;
    };
    result: {
      path: string;
      /** Single values. */
      figures?: number;
      tables?: number;
      charts?: number;
      maps?: number;
      quotes?: number;
      notes?: Note[];
    };
  };
  list_library: {
    args: {
      /** results, sources, templates or process. */
      shelf?: Shelf;
      search?: string;
      /** An id or name: gives its links, layers or steps. */
      item?: string;
      offset?: number;
    };
    result: {
      /** How many items on each match the search. */
      shelves?: Record<string, number>;
      items?: Item[];
      next_offset?: number;
      item?: {
        id: string;
        shelf: Shelf;
        kind: ItemKind;
        /** What the other tools call it. */
        name: string;
        title?: string;
        /** Its reason, purpose or description. */
        about?: string;
        /** vector, table or raster. */
        holds?: string;
        /** The revision of a map that the file is of. */
        shows?: string;
        version?: number;
        rows?: number;
        bytes?: number;
        /** Its layers, steps or turns. */
        parts?: number;
        /** Of a run. */
        state?: string;
        /** What it was made from has changed since. */
        stale?: boolean;
        approved?: boolean;
        download?: boolean;
        tool?: string;
        by?: string;
        time?: string;
        /** The ids of the data and maps that went into it. */
        made_from?: string[];
        /** The ids of its conversation, run and workflow. */
        made_in?: string[];
        /** The ids of what it went into. */
        used_in?: string[];
        /** The ids of what this conversation, run or workflow made. */
        made?: string[];
        /** Of a map or a template, bottom first. */
        layers?: {
          id: string;
          name: string;
          kind: string;
          dataset?: string;
          scheme?: string;
          columns?: string[];
        }[];
        steps?: {
          name: string;
          about?: string;
          deliver?: boolean;
        }[];
      };
      notes?: Note[];
    };
  };
};

export type ViewTools = {
  map_identify: {
    args: {
      map?: string;
      /** In place of map, for a quick look. */
      dataset?: string;
      /** The IDs of the layers that are switched on. */
      layers?: string[];
      /** The click as center, and the zoom. */
      view: View;
    };
    result: {
      found?: {
        layer: string;
        fields: [name: string, value: unknown][];
      }[];
      notes?: Note[];
    };
  };
  rows: {
    args: {
      dataset: string;
      filters?: string[];
      rows?: number[];
      layer?: {
        map: string;
        layer: string;
      };
      sort?: string;
      descending?: boolean;
      offset?: number;
      limit: number;
    };
    result: {
      dataset: string;
      columns: {
        name: string;
        type: string;
        alias?: string;
        /** The stored values of a coded domain, and what each means. */
        codes?: Record<string, unknown>;
        more_codes?: number;
        numeric?: boolean;
      }[];
      rows: [number, ...unknown[]][];
      total: number;
      notes?: Note[];
    };
  };
  shapes: {
    args: {
      dataset: string;
      rows: number[];
    };
    result: Record<string, unknown>;
  };
  frame: {
    args: {
      map: string;
      view: View;
    };
    result: {
      bbox: Box;
    };
  };
  histogram: {
    args: {
      map: string;
      layer: string;
    };
    result: {
      least: number;
      most: number;
      counts: number[];
    };
  };
  workflow: {
    args: {
      workflow?: string;
      /** Give its code, log and the versions it read. */
      step?: string;
      /** As it was in this run. */
      run?: number;
    };
    result: {
      workflows?: {
        name: string;
        title?: string;
        description?: string;
        from?: string;
        steps: number;
        problem?: string;
      }[];
      workflow?: string;
      title?: string;
      description?: string;
      from?: string;
      /** Why it cannot run as it is. */
      problem?: Fault;
      inputs?: WorkflowInput[];
      parameters?: Record<string, WorkflowParameter>;
      /** The inputs and parameters of the run, or of the last one. The steps' states are for these. */
      used?: {
        inputs?: Record<string, string>;
        parameters?: Record<string, unknown>;
      };
      steps?: {
        step: string;
        kind: StepKind;
        description: string;
        draft?: boolean;
        reads?: Record<string, string>;
        /** not_run, current, stale, unpublished, failed, running or interrupted. In a run: ran, reused, failed or not_run. */
        state: StepState;
        why?: string;
        /** Of a stale step: waiting, edited, input_changed or output_gone. */
        cause?: StaleCause;
        /** The step that it waits for, or the input that changed. */
        about?: string;
        outputs?: StepOutput[];
        definition?: StepDefinition;
        record?: {
          step: string;
          state: StepState;
          computed_in_run: number;
          seconds: number;
          reads?: {
            name: string;
            dataset: string;
            file?: string;
            fingerprint?: string;
          }[];
          outputs?: StepOutput[];
          files?: string[];
          checks?: Checked[];
          notes?: Note[];
          log?: string[];
          failure?: Fault;
          unsteady?: string;
          key?: string;
          moves?: {
            kind: string;
            target: string;
            state: number;
            summary: string;
          }[];
          /** An operation's figures, or a script's variable result. */
          result?: unknown;
        };
      }[];
      runs?: Run[];
      notes?: Note[];
    };
  };
  library: {
    args: Record<string, never>;
    result: {
      items: Item[];
      conversations: Record<string, string>;
      notes?: Note[];
    };
  };
  library_item: {
    args: {
      item: string;
    };
    result: OpenedItem;
  };
};

export type MapAppTools = {
  map_view: {
    args: {
      map?: string;
      /** In place of map, for a quick look. */
      dataset?: string;
      /** The IDs of the layers that are switched on. */
      layers?: string[];
      view?: View;
      width: number;
      height: number;
      /** Dots in a pixel. */
      scale?: number;
      /** The servers that the viewer has agreed to. */
      origins?: string[];
    };
    result: {
      picture: string;
      view: View;
      title: string;
      credits: string;
      chinese: boolean;
      layers: {
        id: string;
        name: string;
        visible: boolean;
      }[];
      keys?: Key[];
      /** The servers that have not been asked, because the viewer has not agreed. */
      origins?: string[];
      notes?: Note[];
    };
  };
  map_identify: {
    args: {
      map?: string;
      /** In place of map, for a quick look. */
      dataset?: string;
      /** The IDs of the layers that are switched on. */
      layers?: string[];
      /** The click as center, and the zoom. */
      view: View;
    };
    result: {
      found?: {
        layer: string;
        fields: [name: string, value: unknown][];
      }[];
      notes?: Note[];
    };
  };
};
