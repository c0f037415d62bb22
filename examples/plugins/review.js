// A card for a code review that some integration reports with `session/emit`. docs/plugins.md walks through it.
//
//   x-review/start     { reviewId, title, files }
//   x-review/progress  { reviewId, file, finding? }
//   x-review/end       { reviewId, verdict }

const ROLES = { "x-review/start": "start", "x-review/progress": "update", "x-review/end": "update" };

const TEXTS = {
  en: { review: "Review", checked: "Files checked" },
  zh: { review: "评审", checked: "已检查的文件" },
};

export const review = {
  kind: "x-review",
  target: "chat",

  match({ type, data }) {
    const role = ROLES[type];
    return role && typeof data.reviewId === "string" ? { id: data.reviewId, role } : null;
  },

  // Anybody who may prompt can emit, so no field is trusted to have its type.
  start: ({ event: { data } }) => ({ title: String(data.title ?? ""), files: Number(data.files) || 0, checked: 0, findings: [], verdict: null }),

  update(state, { event: { type, data } }) {
    if (type === "x-review/end") return { ...state, verdict: String(data.verdict ?? "done") };
    const findings = data.finding ? [...state.findings, { file: String(data.file), text: String(data.finding) }] : state.findings;
    return { ...state, checked: state.checked + 1, findings };
  },

  publication: ({ event }) => (event.type === "x-review/progress" ? "animation-frame" : "immediate"),

  buildViewNode: ({ state }) => (state ? { data: state } : null),
};

/** @param {import("../../web/src/ui/plugins/api").PluginApi} remuda */
export default function activate({ h, registerNode, addStyles, useLanguage }) {
  function ReviewCard({ data: { title, files, checked, findings, verdict } }) {
    const text = TEXTS[useLanguage()];
    return h(
      "section",
      { className: "card x-review", "aria-label": `${text.review}: ${title}` },
      h("header", null, h("strong", null, `${text.review}: ${title}`), h("span", { className: verdict ? "tag" : "tag running" }, verdict ?? `${checked} / ${files}`)),
      verdict === null && h("progress", { value: checked, max: files || 1, "aria-label": text.checked }),
      ...findings.map(({ file, text }) => h("p", null, h("code", null, file), " ", text)),
    );
  }

  addStyles(`
    .x-review { display: grid; gap: 0.375rem; padding: 0.625rem 0.875rem; font-size: 0.875rem; overflow-wrap: anywhere; }
    .x-review header { display: flex; align-items: center; justify-content: space-between; gap: 0.5rem; }
    .x-review code { color: var(--link); }
  `);
  registerNode(review, ReviewCard);
}
