// assets/vendor/minisearch.js defines it, and comes before site.js on every page.
declare const MiniSearch: typeof import("minisearch").default;
