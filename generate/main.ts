// Writes the `generated` folders of src/, as the first step of `npm run build`. With what is in them, the guard's
// process needs no MAVLink dialect and no schema library.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { mavlinkTables } from './mavlink.js';
import { plainSchemas } from './schemas.js';

for (const [name, code] of Object.entries({ ...mavlinkTables(), ...plainSchemas() })) {
  const path = join(import.meta.dirname, '../src', name);
  const text = `// Written by generate/main.ts. Do not edit.\n${code}\n`;
  if (existsSync(path) && readFileSync(path, 'utf8') === text) continue;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
