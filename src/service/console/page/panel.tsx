import type { ComponentChildren } from 'preact';

interface Props {
  title: string;
  note?: string;
  class: string;
  isOld: boolean;
  age?: string;
  children: ComponentChildren;
}

/** A part of the live view. When its data is old it says so, and turns grey. */
export function Panel({ title, note, isOld, age, ...props }: Props) {
  return (
    <section class={`panel ${props.class} ${isOld ? 'old' : ''}`} aria-label={title}>
      <h2>
        {title} {note && <span class="note">{note}</span>}{' '}
        {isOld && <span class="tag">Not live{age && `: ${age}`}</span>}
      </h2>
      {props.children}
    </section>
  );
}
