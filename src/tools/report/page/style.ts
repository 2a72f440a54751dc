import { Html } from './html.js';

/** Colour is never the only sign of anything, so the page survives a grey printer. */
export const STYLE = new Html(`
:root { color-scheme: light; --ink: #182230; --soft: #566173; --rule: #dde2ea; --paper: #f4f6f9; }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
body { margin: 0; background: var(--paper); color: var(--ink); overflow-wrap: anywhere;
  font: 16px/1.5 Inter, system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif; }
main { max-width: 1000px; margin: auto; padding: 28px 24px 48px; }
h1, h2, h3, h4, p, dl, dd, ol, ul { margin: 0; padding: 0; }
h1 { font-size: 1.75rem; line-height: 1.2; letter-spacing: -.02em; }
h2 { font-size: 1.2rem; letter-spacing: -.01em; margin-bottom: 10px; }
h3 { font-size: 1.05rem; display: flex; gap: 10px; align-items: baseline; }
h4 { font-size: .95rem; margin-top: 16px; }
section { margin-top: 30px; }
section > p { margin-bottom: 10px; }
small, .note, dt, th, time, summary, .about { color: var(--soft); }
small, .note, dt, th { font-size: .8rem; font-weight: 400; }
small { display: block; line-height: 1.35; }
.note { margin-top: 10px; }
.figure, time { font-variant-numeric: tabular-nums; white-space: nowrap; }
.panel { background: #fff; border: 1px solid var(--rule); border-radius: 10px; padding: 16px 20px; }
.panel + .panel, h3 + p { margin-top: 10px; }

.about { margin-bottom: 14px; font-size: .875rem; }
.about b { color: var(--ink); }
.yes { --tone: #13703c; --tint: #e9f6ee; }
.no { --tone: #b42318; --tint: #fdeeec; }
.unsure { --tone: #8a5300; --tint: #fdf4e1; }
.neutral { --tone: #24466f; --tint: #e6eef9; }
.verdict { background: var(--tint); border-left: 6px solid var(--tone); border-radius: 10px; padding: 18px 22px; }
.verdict p + p { margin-top: 4px; }
.verdict h1 { color: var(--tone); margin-bottom: 6px; }
.answers { display: grid; grid-template-columns: repeat(4, 1fr); gap: 10px; margin-top: 10px; }
.answers .panel { margin: 0; padding: 12px 14px; font-size: .82rem; line-height: 1.4; }
.answers h2 { font-size: .82rem; letter-spacing: 0; margin: 0; }
.answers b { display: block; color: var(--tone); font-size: 1.2rem; margin: 2px 0 4px; }
.answers p { color: var(--soft); }
.findings { margin-top: 10px; border-color: var(--tone); }
.findings ul { padding-left: 20px; font-size: .9rem; }
.findings h2 { font-size: 1rem; margin-bottom: 4px; }
.rules tr:first-child td { border: 0; }
td b { color: var(--tone); white-space: nowrap; }

.agent, .someone { --hue: #2563b8; }
.guard, .unguarded { --hue: #e07b00; }
.pilot { --hue: #0c8570; }
.operator { --hue: #7c4bc0; }
.failsafe { --hue: #c0271c; }
.nobody, .starting { --hue: #b3bcc9; }
.missing, .unheard { --hue: #39424f; }
svg { display: block; width: 100%; overflow: visible; }
svg * { vector-effect: non-scaling-stroke; }
.row { display: grid; grid-template-columns: 290px minmax(0, 1fr); gap: 4px 20px; align-items: center; padding: 4px 0; }
.label { display: grid; grid-template-columns: 1fr auto; gap: 0 8px; align-items: baseline; font-size: .875rem; }
.label small { grid-column: 1 / 3; }
.label .figure { color: var(--soft); font-size: .8rem; }
.plot, .map { position: relative; }
.plot svg { background: #f7f8fb; height: 24px; }
.tall svg { height: 64px; }
.score svg { height: 36px; }
.score.failed svg { height: 56px; }
.axis .plot { height: 18px; font-size: .75rem; color: var(--soft); }
.axis .plot span { position: absolute; transform: translateX(-50%); white-space: nowrap; }
.axis .plot .first { transform: none; }
.axis .plot .last { transform: translateX(-100%); }
.bar { fill: var(--hue); }
.shade { fill: #fdeed6; }
.lane .shade { display: none; }
.grid { stroke: var(--rule); fill: none; }
.limit { fill: none; stroke: #7b8494; stroke-dasharray: 4 4; }
.line, .route { fill: none; stroke-linecap: round; stroke-linejoin: round; }
.line { stroke: #3b4a61; stroke-width: 1.5; }
.failed .line { stroke: #c0271c; }
.failed .figure { color: #b42318; font-weight: 600; }
.badge { flex: none; min-width: 22px; padding: 0 4px; border-radius: 11px; background: var(--ink); color: #fff;
  font: 600 12px/22px Inter, system-ui, sans-serif; text-align: center; text-decoration: none; white-space: nowrap; }
a.badge, .pin { position: absolute; top: 50%; transform: translate(-50%, -50%); box-shadow: 0 0 0 2px #fff; }
.lane a.badge { transform: translate(-100%, -50%); }

.track { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); gap: 16px 24px; }
.map { background: #f7f8fb; align-self: start; }
.map svg { overflow: hidden; }
path.fence { fill: none; stroke: var(--ink); stroke-width: 1.5; stroke-dasharray: 7 5; }
path.zone { fill: #e5484d; fill-opacity: .22; fill-rule: evenodd; stroke: #b42318; }
path.photos { stroke: #6428b8; stroke-width: 7; stroke-linecap: round; }
path.crossed { stroke: #b42318; stroke-width: 3; }
.name { position: absolute; transform: translate(-50%, -50%); color: #7a1810; font-size: .75rem; font-weight: 600; }
.route { stroke: var(--hue); stroke-width: 3; }
.route.doubted { stroke-dasharray: 1 6; stroke-width: 3.5; }
.pin { width: 11px; height: 11px; border: 2px solid var(--ink); border-radius: 50%; background: #fff; }
.pin.last { background: var(--ink); border-radius: 2px; }
.pin.crossing { border-color: #b42318; border-radius: 0; background: #ffd21f; transform: translate(-50%, -50%) rotate(45deg); }
.scale { position: absolute; left: 4px; bottom: 4px; padding: 0 4px; background: #f7f8fbd9; color: var(--soft);
  font-size: .75rem; }
dt .pin { position: static; display: inline-block; transform: none; margin-right: 6px; vertical-align: -1px; }
.legend { list-style: none; font-size: .875rem; }
.legend i { display: inline-block; width: 24px; margin-right: 10px; vertical-align: middle; border-top: 3px solid var(--hue); }
.legend .doubted { border-top: 4px dotted var(--soft); }
.legend .fence { border-top: 2px dashed var(--ink); }
.legend .zone { height: 12px; border: 1px solid #b42318; background: #f6cfd1; }
.legend .photo { width: 0; margin: 0 18px 0 8px; border: 4px solid #6428b8; border-radius: 50%; }
.legend .pin { position: static; display: inline-block; margin: 0 17px 0 6px; transform: rotate(45deg); }
dt { margin-top: 10px; }
.facts { display: grid; grid-template-columns: 290px minmax(0, 1fr); gap: 4px 20px; align-items: baseline; font-size: .875rem; }
.facts dt { margin: 0; }

h3 .badge + span { min-width: 0; }
.flow .badge { padding: 0 9px; }
.steps { list-style: none; margin-top: 10px; font-size: .925rem; }
.steps li { display: grid; grid-template-columns: 5em 1fr; }
.steps time { text-align: right; padding: 2px 12px 2px 0; }
.steps span { border-left: 2px solid var(--rule); padding: 2px 0 2px 12px; }
table { width: 100%; border-collapse: collapse; font-size: .875rem; }
th, td { text-align: left; vertical-align: top; padding: 6px 12px 6px 0; }
td { border-top: 1px solid var(--rule); }
td, th { overflow-wrap: break-word; }
td:first-child:not(.when), td.text { overflow-wrap: anywhere; }
td.figure, th.figure { text-align: right; padding: 6px 0 6px 8px; }
.when { white-space: nowrap; color: var(--soft); }
details { margin-top: 8px; }
summary { cursor: pointer; font-size: .85rem; }
code { font-size: .8rem; }

@media screen and (max-width: 720px) {
  main { padding: 16px 12px 32px; }
  h1 { font-size: 1.4rem; }
  .panel, .verdict { padding: 14px; }
  .answers { grid-template-columns: 1fr 1fr; }
  .row, .track, .facts { grid-template-columns: minmax(0, 1fr); }
  .row { padding: 6px 0; }
  .refusals tr { display: grid; grid-template-columns: 1fr 4.6em 3.6em; }
  .refusals tr > :first-child { grid-column: 1 / 4; padding-bottom: 0; }
  .refusals td + td { border: 0; }
  .axis .label { order: 1; text-align: center; }
  .steps li { grid-template-columns: 4.6em 1fr; }
}
@media print {
  @page { margin: 14mm; }
  html { font-size: 13px; }
  body { background: #fff; font-size: 1rem; }
  main { padding: 0; }
  .row { grid-template-columns: 240px minmax(0, 1fr); }
  .row, .track, article, tr, .answers { break-inside: avoid; }
  h2, h3, h4, summary, section > p { break-after: avoid; }
  details::details-content { content-visibility: visible; }
}
`);
