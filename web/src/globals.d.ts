declare module "*.css";

/** MapLibre's worker, which build.js puts in. */
declare const WORKER_SOURCE: string;
