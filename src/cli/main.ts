#!/usr/bin/env node
// Each command's file is loaded when it is asked for, so the daemon never carries the simulator.
import { createRequire } from 'node:module';
import { Command, CommanderError, InvalidArgumentError } from 'commander';
import { UsageError } from '../schema/usage-error.js';
import type { AnalyzeFlags } from './analyze.js';
import type { AuditFlags } from './audit.js';
import type { CalibrateFlags } from './calibrate.js';
import type { runDemo } from './demo.js';
import type { DoctorFlags } from './doctor.js';
import { EXIT_INTERNAL_ERROR, EXIT_USAGE } from './exit-codes.js';
import type { ExportFlags } from './export.js';
import type { LedgerFlags } from './ledger-command.js';
import type { runReport } from './report.js';
import type { ResumeFlags } from './resume.js';
import type { RunFlags } from './run.js';
import type { runSim } from './sim.js';
import type { TokenFlags } from './token.js';
import type { TryFlags } from './try.js';
import type { StatusFlags } from './status.js';
import type { runVerify } from './verify.js';

const { version, description } = createRequire(import.meta.url)('../../package.json') as {
  version: string;
  description: string;
};

const STATE_DIR = "folder for the vehicle's key, ledger and latch (default: ~/.local/state/baudguard)";

function repeatable(value: string, earlier: string[] | undefined): string[] {
  return [...(earlier ?? []), value];
}

function single(value: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError('Give this option only once.');
  return value;
}

function printMistake(message: string): void {
  process.stderr.write(`baudguard: ${message.trim().replace(/\s*[\r\n]\s*/g, ' ')}\n`);
}

function crash(error: unknown): never {
  console.error('baudguard: internal error:', error);
  process.exit(EXIT_INTERNAL_ERROR);
}

const program = new Command('baudguard')
  .description(description)
  .version(version)
  .exitOverride()
  .configureOutput({ outputError: (message) => printMistake(message.replace(/^error: /, '')) })
  .addHelpText(
    'after',
    '\nExit codes: 0 fine or holds, 1 violated or differs, 2 bad usage or unreadable input, 3 inconclusive.',
  );

program
  .command('demo')
  .description('fly a simulated vehicle through the guard, with a fault')
  .option('--autopilot <kind>', 'px4 or ardupilot')
  .option('--scenario <name>', 'gps-loss (the default), gps-jump, gps-dropout, nominal, escalation or survey')
  .option('--log-dir <dir>', 'folder for the flight record')
  .option('--fast', 'run on virtual time')
  .action(async (flags: Parameters<typeof runDemo>[0]) => {
    process.exitCode = await (await import('./demo.js')).runDemo(flags);
  });

program
  .command('try')
  .description(
    "start a simulated vehicle and a guard for your own agent; print the console's address and the MCP line",
  )
  .option('--autopilot <kind>', 'px4 or ardupilot')
  .option('--airborne', 'start in a hover')
  .option('--contract <file>', 'a contract of your own, in place of the sample and its site', single)
  .option('--http <host:port>', 'for the API and the console (default: a free port on loopback)', single)
  .option('--link <url>', "the agent's MAVLink link (default: a free UDP port on loopback)", single)
  .option('--log-dir <dir>', 'folder for the flight record')
  .action(async (flags: TryFlags) => (await import('./try.js')).runTry(flags));

program
  .command('run')
  .description('guard a vehicle until SIGTERM or Ctrl-C')
  .option('--config <file>', 'YAML config; flags override it', single)
  .option('--autopilot <url>', 'the link to the autopilot', single)
  .option('--agent <[id=]url>', 'a link whose commands are guarded; repeatable', repeatable)
  .option('--operator <[id=]url>', 'a link whose commands always pass; repeatable', repeatable)
  .option('--log-dir <dir>', 'folder for the flight record (default: logs)')
  .option('--state-dir <dir>', STATE_DIR)
  .option('--http <host:port>', 'serve the API and the console; a port alone is on loopback', single)
  .option('--profile <file>', "this vehicle's sigmas, from baudguard calibrate", single)
  .option('--monitor', 'decide and record, but pass everything and send no command')
  .addHelpText(
    'after',
    `
URLs:
  udpin://127.0.0.1:14540    listen         udpout://HOST:PORT   send to
  tcpin://127.0.0.1:5760     listen         tcp://HOST:PORT      connect to
  serial:///dev/serial0:921600              /dev/ttyAMA0,57600

Example:
  baudguard run --autopilot serial:///dev/serial0:921600 \\
    --agent udpout://127.0.0.1:14540 --operator udpout://127.0.0.1:14550`,
  )
  .action(async (flags: RunFlags) => {
    (await import('../runtime/daemon/heap-settings.js')).applyHeapSettings();
    process.exitCode = await (await import('./run.js')).runDaemon(flags);
  });

const agents = program.command('agents').description("keep the registry of agents' contracts");
const agentsCommand = (usage: string, description: string) =>
  agents.command(usage).description(description).option('--state-dir <dir>', STATE_DIR, single);

agentsCommand('register <file>', 'register the contracts of a YAML file').action(
  async (file: string, flags: LedgerFlags) => (await import('./agents.js')).registerAgents(file, flags),
);
agentsCommand('list', 'list the agents, and who is suspended')
  .option('--json', 'print them as JSON')
  .action(async (flags: LedgerFlags) => (await import('./agents.js')).listAgents(flags));
agentsCommand('show <id>', "print an agent's contract, with every default")
  .option('--json', 'print it as JSON')
  .action(async (id: string, flags: LedgerFlags) => (await import('./agents.js')).showAgent(id, flags));
agentsCommand('suspend <id>', 'refuse all that an agent asks for, until it is restored')
  .option('--reason <text>', 'what the agent and the operators are told', single)
  .action(async (id: string, flags: LedgerFlags) => (await import('./agents.js')).suspendAgent(id, flags));
agentsCommand('restore <id>', 'end a suspension').action(async (id: string, flags: LedgerFlags) =>
  (await import('./agents.js')).restoreAgent(id, flags),
);

agentsCommand('remove <id>', 'remove an agent, revoke its tokens and shut its link').action(
  async (id: string, flags: LedgerFlags) => (await import('./agents.js')).unregisterAgent(id, flags),
);

const site = program.command('site').description('keep the fence and the zones that bind every agent');
site
  .command('set <file>')
  .description('put a site in force, from YAML, GeoJSON or a QGroundControl plan')
  .option('--state-dir <dir>', STATE_DIR, single)
  .action(async (file: string, flags: LedgerFlags) => (await import('./site.js')).setSiteFrom(file, flags));
site
  .command('show')
  .description('print the site in force, as YAML')
  .option('--json', 'print it as JSON')
  .option('--state-dir <dir>', STATE_DIR, single)
  .action(async (flags: LedgerFlags) => (await import('./site.js')).showSite(flags));

program
  .command('token')
  .description('print a new token for the HTTP API, or list or revoke tokens')
  .option('--agent <id>', 'for a registered agent', single)
  .option('--operator <name>', 'for a person, whose rulings and orders are recorded under this name', single)
  .option('--list', 'list the tokens by id')
  .option('--json', 'with --list: print them as JSON')
  .option('--revoke <id>', 'revoke a token, given its id or itself', single)
  .option('--state-dir <dir>', STATE_DIR, single)
  .action(async (flags: TokenFlags) => (await import('./token.js')).runToken(flags));

program
  .command('status')
  .description("show a running guard's links, cycles and record")
  .option('--url <url>', "the guard's --http address (default: http://127.0.0.1:8080)", single)
  .option('--json', 'print the health as JSON, and nothing else')
  .addHelpText('after', '\nExit codes: 0 healthy, 1 it has problems, 2 bad usage or token, 3 no answer.')
  .action(async (flags: StatusFlags) => {
    process.exitCode = await (await import('./status.js')).runStatus(flags);
  });

program
  .command('resume')
  .description('end a latch or a kill, on the running guard or else in its state folder')
  .option('--config <file>', "the guard's YAML config, for its state_dir", single)
  .option('--state-dir <dir>', STATE_DIR, single)
  .option('--operator <name>', 'the name that the order is recorded under (default: your user name)', single)
  .addHelpText('after', '\nExit codes: 0 resumed, 1 refused, 2 bad usage, 3 no guard took it.')
  .action(async (flags: ResumeFlags) => {
    process.exitCode = await (await import('./resume.js')).runResume(flags);
  });

program
  .command('doctor')
  .description("check the autopilot's link and parameters, and say how to fix what is wrong")
  .option('--config <file>', "the guard's YAML config", single)
  .option('--autopilot <url>', 'the link to the autopilot; overrides the config', single)
  .option('--json', 'print the findings as JSON, and nothing else')
  .action(async (flags: DoctorFlags) => {
    process.exitCode = await (await import('./doctor.js')).runDoctor(flags);
  });

program
  .command('sim')
  .description('run a simulated quadrotor that speaks MAVLink')
  .requiredOption('--link <url>', 'where it speaks')
  .option('--autopilot <kind>', 'px4 or ardupilot')
  .option(
    '--scenario <name>',
    'nominal (the default), or 10 s into the flight gps-loss, gps-jump or gps-dropout',
  )
  .option('--airborne', 'start armed, hovering 10 m above home, in Guided or Offboard')
  .action(async (flags: Parameters<typeof runSim>[0]) => {
    process.exitCode = await (await import('./sim.js')).runSim(flags);
  });

program
  .command('analyze')
  .description('tell when and why the guard would have stepped in during a recorded flight')
  .argument('<files...>', 'tlogs, PX4 ULogs, ArduPilot DataFlash logs, flight records, or folders of them')
  .option('--profile <file>', "this vehicle's sigmas, from baudguard calibrate", single)
  .option('--config <file>', 'YAML config, for its limits', single)
  .option('--out <file.mcap>', 'write every cycle as a flight record, marked as an analysis', single)
  .option('--json', 'print the result as JSON, and nothing else')
  .action(async (files: string[], flags: AnalyzeFlags) => {
    process.exitCode = await (await import('./analyze.js')).runAnalyze(files, flags);
  });

program
  .command('calibrate')
  .description("fit a profile of sigmas to one vehicle's healthy flights")
  .argument('<files...>', 'logs in any format that analyze reads')
  .requiredOption('--out <profile>', 'the YAML profile to write', single)
  .option('--config <file>', 'YAML config, for its limits', single)
  .option('--keep-all', 'use even the logs that the default sigmas find unhealthy')
  .action(async (files: string[], flags: CalibrateFlags) => {
    process.exitCode = await (await import('./calibrate.js')).runCalibrate(files, flags);
  });

program
  .command('verify')
  .description('check that the rules held in a flight record, and that it is complete and unaltered')
  .argument('<file>', 'an MCAP flight record')
  .option('--min-outcomes <M>', "outcomes needed before a downgrade (default: the log's, else 4)")
  .option('--downgrade-threshold <K>', "bad outcomes that force a downgrade (default: the log's, else 2)")
  .option('--max-history <W>', "outcomes in the window (default: the log's, else 32)")
  .option('--max-fire-fraction <F>', 'the largest share of cycles that may show drift (default: 1)')
  .option('--compat <ghost>', "judge by Project Ghost's five properties, exactly as Ghost defines them")
  .option('--public-key <file>', 'the key that must have sealed the log')
  .option('--json', 'print the report as JSON, and nothing else')
  .action(async (file: string, flags: Parameters<typeof runVerify>[1]) => {
    process.exitCode = await (await import('./verify.js')).runVerify(file, flags);
  });

program
  .command('replay')
  .description("feed a flight record's inputs to the kernel again, and compare every output")
  .argument('<file>', 'an MCAP flight record')
  .action(async (file: string) => {
    process.exitCode = await (await import('./replay.js')).runReplay(file);
  });

program
  .command('report')
  .description(
    "write a flight up as one offline page; of an autopilot's own log, what the guard would have done",
  )
  .argument('<file>', 'an MCAP flight record, a tlog, a ULog or a DataFlash log')
  .requiredOption('--out <file.html>', 'where to write the page', single)
  .option('--public-key <file>', "the vehicle's public key, to confirm who sealed the record", single)
  .option('--config <file>', 'for a log: the config to judge it by', single)
  .option('--profile <file>', "for a log: the vehicle's profile, from calibrate", single)
  .action(async (file: string, flags: Parameters<typeof runReport>[1]) => {
    process.exitCode = await (await import('./report.js')).runReport(file, flags);
  });

program
  .command('audit')
  .description("sum up how each agent kept to its contract, over a fleet's flight records")
  .argument('<dir>', 'a folder of flight records, searched to any depth')
  .option('--json', 'print the result as JSON, and nothing else')
  .option('--parquet <dir>', 'also write the tables flights, cycles, flows and orders there', single)
  .action(async (folder: string, flags: AuditFlags) => {
    process.exitCode = await (await import('./audit.js')).runAudit(folder, flags);
  });

program
  .command('mcp')
  .description("give an LLM an agent's tools, as an MCP server on stdio; its token is in BAUDGUARD_TOKEN")
  .requiredOption('--url <url>', "the address of the guard's --http, such as http://127.0.0.1:8080", single)
  .action(async (flags: { url: string }) => {
    await (await import('./mcp.js')).runMcp(flags, version);
  });

program
  .command('export')
  .description('write a flight record in another format, or repair it')
  .argument('<file>', 'an MCAP flight record')
  .requiredOption('--format <format>', 'mcap (repaired and indexed), tlog, csv, foxglove or ghost', single)
  .requiredOption('--out <path>', 'where to write it', single)
  .action(async (file: string, flags: ExportFlags) => {
    process.exitCode = await (await import('./export.js')).runExport(file, flags);
  });

process.on('uncaughtException', crash);
// A reader such as `head` may leave early, which is no error of ours.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => error.code === 'EPIPE' || crash(error));
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_USAGE;
  } else if (error instanceof UsageError) {
    printMistake(error.message);
    process.exitCode = EXIT_USAGE;
  } else {
    crash(error);
  }
}
