import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Action } from '../../../schema/action.js';
import type { Contract } from '../../../schema/contract.js';
import type { Flow, Situation } from '../../../schema/flow.js';
import { CarefulButton } from './careful-button.js';
import {
  type ActionType,
  type DraftPoint,
  firstDraft,
  limitsBroken,
  readDraft,
  typesAllowed,
} from './draft.js';
import { Drawings } from './flow-parts.js';
import { reasonWords } from './words.js';

const AXES: Record<keyof DraftPoint, string> = {
  north_of_home_m: 'North (m)',
  east_of_home_m: 'East (m)',
  altitude_above_home_m: 'Height (m)',
};
const PLACE = Object.keys(AXES) as (keyof DraftPoint)[];

const TYPES: Record<ActionType, { name: string; axes: (keyof DraftPoint)[]; hasSpeed: boolean }> = {
  goto: { name: 'Fly to a place', axes: PLACE, hasSpeed: true },
  move: { name: 'Fly to a place', axes: PLACE, hasSpeed: true },
  route: { name: 'Fly a route', axes: PLACE, hasSpeed: true },
  takeoff: { name: 'Take off', axes: ['altitude_above_home_m'], hasSpeed: true },
  stop: { name: 'Stop and hover', axes: [], hasSpeed: false },
  land: { name: 'Land here', axes: [], hasSpeed: false },
  rtl: { name: 'Return home and land', axes: [], hasSpeed: true },
};

interface Props {
  flow: Flow;
  contract: Contract | undefined;
  situation: Situation;
  disabled: boolean;
  noteField: ComponentChildren;
  /** The line over the buttons, unless the draft breaks a limit. */
  outlook: ComponentChildren;
  onSubmit: (action: Action) => void;
  onCancel: () => void;
}

export function ModifyForm({ flow, contract, situation, ...props }: Props) {
  const [draft, setDraft] = useState(() => firstDraft(flow, contract));
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    form.current?.focus({ preventScroll: true });
    form.current?.scrollIntoView();
  }, []);

  const { axes, hasSpeed } = TYPES[draft.type];
  const { action, path } = readDraft(draft, situation);
  const broken = limitsBroken(draft, situation, contract);
  const isRoute = draft.type === 'route';

  const pointFields = (point: DraftPoint, index: number) => (
    <fieldset key={index}>
      <legend>{isRoute ? `Point ${index + 1}, from home` : 'From home. South and west are negative.'}</legend>
      {axes.map((axis) => (
        <label key={axis}>
          {AXES[axis]}
          <input
            type="number"
            step="any"
            required
            value={point[axis]}
            onInput={({ currentTarget: { value } }) =>
              setDraft({ ...draft, points: draft.points.with(index, { ...point, [axis]: value }) })
            }
          />
        </label>
      ))}
    </fieldset>
  );

  return (
    <form
      ref={form}
      tabIndex={-1}
      aria-label="Modified action"
      onSubmit={(event) => {
        event.preventDefault();
        props.onSubmit(action);
      }}
    >
      <div class="fields">
        <label>
          Instead
          <select
            value={draft.type}
            onChange={(event) => setDraft({ ...draft, type: event.currentTarget.value as ActionType })}
          >
            {typesAllowed(contract).map((type) => (
              <option key={type} value={type}>
                {TYPES[type].name}
              </option>
            ))}
          </select>
        </label>
        {hasSpeed && (
          <label>
            Speed (m/s)
            <input
              type="number"
              step="any"
              min={0.1}
              placeholder="usual"
              value={draft.speed}
              onInput={(event) => setDraft({ ...draft, speed: event.currentTarget.value })}
            />
          </label>
        )}
      </div>
      {axes.length > 0 && draft.points.map(pointFields).slice(isRoute ? 0 : -1)}
      <Drawings
        path={path}
        situation={situation}
        contract={contract}
        reasons={broken}
        orderedBy={flow.reasons}
      />
      {props.noteField}
      <footer>
        {broken[0] ? (
          <p role="status" class="outlook failed">
            ✕ {reasonWords(broken[0]).title}. Expect a refusal.
          </p>
        ) : (
          props.outlook
        )}
        <div class="choices">
          <CarefulButton class="calling" disabled={props.disabled}>
            Fly this instead
          </CarefulButton>
          <CarefulButton onClick={props.onCancel}>Back</CarefulButton>
        </div>
      </footer>
    </form>
  );
}
