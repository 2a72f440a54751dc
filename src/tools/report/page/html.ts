// The only way that text reaches the page, so that nothing in a log can become markup.

/** An agent's or an operator's words are cut here. No text that the guard writes is longer. */
const MAX_TEXT_LENGTH = 600;
const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};
/** Control characters, and the marks that reverse the text around them. */
const INVISIBLE = /[\p{Cc}\p{Bidi_Control}]/gu;

export class Html {
  constructor(readonly markup: string) {}
}

export type Content = Html | string | number | false | null | undefined | readonly Content[];

/** A template whose values are text, unless they are themselves `Html`. */
export function html(literals: TemplateStringsArray, ...values: Content[]): Html {
  const parts = literals.map((literal, index) => literal.replace(/\s*\n\s*/g, '\n') + spell(values[index]));
  return new Html(parts.join(''));
}

function spell(content: Content): string {
  if (content === undefined || content === null || content === false) return '';
  if (content instanceof Html) return content.markup;
  if (typeof content === 'object') return content.map(spell).join('');
  const text = String(content).replace(/[\t\n\r]+/g, ' ');
  const shown = text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)}…` : text;
  return shown.replace(INVISIBLE, '\uFFFD').replace(/[&<>"']/g, (sign) => ENTITIES[sign] ?? sign);
}
