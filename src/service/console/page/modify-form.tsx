// It is no <form>, so that Enter in a field can send nothing. Only the button flies.
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Action } from '../../../schema/action.js';
import type { Contract } from '../../../schema/contract.js';
import type { Flow, Situation } from '../../../schema/flow.js';
import type { Site } from '../../../schema/site.js';
import type { Api } from './api.js';
import { CarefulButton } from './careful-button.js';
import { type Draft, firstDraft, typesAllowed, type Values } from './draft.js';
import { Drawings } from './flow-parts.js';
import { OutlookLine, useOutlook } from './forecast.js';
import { type ActionType, type Field, FIELDS, FORMS } from './forms.js';
import { positionOf } from './places.js';
import { readDraft } from './read-draft.js';

const POINTS_SHOWN = 5;

function Fields(props: {
  legend?: string;
  fields: readonly Field[];
  values: Values;
  onEdit: (values: Values) => void;
}) {
  const { legend, fields, values, onEdit } = props;
  return (
    <fieldset hidden={fields.length === 0}>
      <legend>{legend}</legend>
      {fields.map((field) => (
        <label key={field}>
          {FIELDS[field].label}
          <input
            type="number"
            step="any"
            placeholder={FIELDS[field].unset}
            value={values[field] ?? ''}
            onInput={(event) => onEdit({ ...values, [field]: event.currentTarget.value })}
          />
        </label>
      ))}
    </fieldset>
  );
}

function Points({ draft, onEdit }: { draft: Draft; onEdit: (draft: Draft) => void }) {
  const [first, setFirst] = useState(0);
  const { points } = draft;
  const { pointFields } = FORMS[draft.type];
  if (!pointFields) return null;
  const firsts = points.map((_point, index) => index).filter((index) => index % POINTS_SHOWN === 0);
  return (
    <>
      <label hidden={firsts.length < 2}>
        Show, of {points.length} points
        <select value={first} onChange={(event) => setFirst(Number(event.currentTarget.value))}>
          {firsts.map((index) => (
            <option key={index} value={index}>
              {index + 1} to {Math.min(points.length, index + POINTS_SHOWN)}
            </option>
          ))}
        </select>
      </label>
      {points.slice(first, first + POINTS_SHOWN).map((point, offset) => (
        <Fields
          key={first + offset}
          legend={`Point ${first + offset + 1}, from home`}
          fields={pointFields}
          values={point}
          onEdit={(values) => onEdit({ ...draft, points: points.with(first + offset, values) })}
        />
      ))}
    </>
  );
}

interface Props {
  api: Api;
  flow: Flow;
  contract: Contract | undefined;
  site: Site | undefined;
  situation: Situation;
  disabled: boolean;
  noteField: ComponentChildren;
  /** Shown in place of the forecast. */
  problem: string | undefined;
  onEdit: () => void;
  onFly: (action: Action) => void;
  onCancel: () => void;
}

export function ModifyForm({ api, flow, contract, situation, ...props }: Props) {
  const [draft, setDraft] = useState(() => firstDraft(flow, contract));
  const form = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    form.current?.focus({ preventScroll: true });
    form.current?.scrollIntoView({ block: 'nearest' });
  }, []);

  // A move counts from the vehicle, which never holds quite still. So the dry run's is that of the last edit.
  const { action, problem } = useMemo(
    () => readDraft(draft, situation),
    [draft, positionOf(situation) === undefined],
  );
  const outlook = useOutlook(api, flow.dfid, action && { ruling: 'MODIFY', action });
  const { fields, legend } = FORMS[draft.type];

  function edit(edited: Draft): void {
    setDraft(edited);
    props.onEdit();
  }

  function fly(): void {
    const { action: present } = readDraft(draft, situation);
    if (present) props.onFly(present);
  }

  return (
    <div ref={form} role="form" tabIndex={-1} aria-label="Modified action">
      <label>
        Instead
        <select
          value={draft.type}
          onChange={(event) => edit({ ...draft, type: event.currentTarget.value as ActionType })}
        >
          {typesAllowed(flow, contract).map((type) => (
            <option key={type} value={type}>
              {FORMS[type].name}
            </option>
          ))}
        </select>
      </label>
      <Fields
        legend={legend}
        fields={fields}
        values={draft.values}
        onEdit={(values) => edit({ ...draft, values })}
      />
      <Points draft={draft} onEdit={edit} />
      {flow.action && 'resume' in flow.action && flow.action.resume && (
        <p class="soft">The agent asked to go on from where it broke off. A changed action starts afresh.</p>
      )}
      <Drawings
        path={outlook.path}
        situation={situation}
        contract={contract}
        site={props.site}
        reasons={outlook.forecast?.reasons ?? []}
        orderedBy={flow.reasons}
      />
      {props.noteField}
      <footer>
        <OutlookLine outlook={outlook} problem={props.problem ?? problem} />
        <div class="choices">
          <CarefulButton class="calling" disabled={props.disabled || !action} onClick={fly}>
            Fly this instead
          </CarefulButton>
          <CarefulButton onClick={props.onCancel}>Back</CarefulButton>
        </div>
      </footer>
    </div>
  );
}
