import { GLOSSARY } from "../base/words";

/** One of Orchestrator's words, which says what it means under the pointer or the focus. */
export function Explained({ term }: { term: keyof typeof GLOSSARY }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the focus is how a keyboard gets the explanation.
    <span className="explained" tabIndex={0} data-tip={GLOSSARY[term]}>
      {term}
    </span>
  );
}
