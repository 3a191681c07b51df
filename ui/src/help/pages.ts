// The manual's files, bundled so that Help needs no network. A place is a path from `docs`, with any anchor.

const DOCS = "../../../docs/";

const texts = import.meta.glob<string>(["../../../docs/*.md", "../../../CHANGELOG.md"], {
  query: "?raw",
  import: "default",
  eager: true,
});
const pictures = import.meta.glob<string>("../../../docs/pictures/*.png", {
  query: "?url",
  import: "default",
  eager: true,
});

export const CONTENTS = {
  Guides: ["start", "clerk", "lead", "administrator", "it"].map((name) => `${name}.md`),
  Reference: [
    "queue-rules",
    "cases",
    "controls",
    "working-time",
    "uploads",
    "folders",
    "fields",
    "monitoring",
    "alerts",
    "robots",
    "processes",
    "orchestrator",
    "spare",
    "backups",
    "restoring",
    "limits",
    "performance",
    "architecture",
    "../CHANGELOG",
  ].map((name) => `${name}.md`),
};

export const textOf = (page: string) => texts[(DOCS + page).replace("docs/../", "")];
export const titleOf = (page: string) => textOf(page)?.match(/^# (.*)/)?.[1];
export const pictureAt = (path: string) => pictures[DOCS + path];

export function partsOf(place: string) {
  const [page = "", anchor] = place.split("#");
  return { page, anchor };
}

/** Where a link on `page` leads. */
export function follow(page: string, link: string): string {
  return link.startsWith("#") ? page + link : link.replace(/^docs\//, "");
}
