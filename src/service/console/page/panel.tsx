import type { ComponentChildren } from 'preact';

/** A part of the live view. When its data is old it says so, and fades. */
export function Panel(props: { title: string; class: string; isOld: boolean; children: ComponentChildren }) {
  return (
    <section class={`panel ${props.class} ${props.isOld ? 'old' : ''}`} aria-label={props.title}>
      <h2>
        {props.title} {props.isOld && <span class="tag">Not live</span>}
      </h2>
      {props.children}
    </section>
  );
}
