import { profileSchema, type Profile } from '../../schema/profile.js';
import { readYamlFile } from './yaml-file.js';

/** @throws UsageError, as `file:line: what is wrong`. */
export function readProfileFile(file: string): Promise<Profile> {
  return readYamlFile(file, {
    noun: 'profile',
    schema: profileSchema,
    reference: 'docs/reference.md',
    ifEmpty: 'make it again with baudguard calibrate',
  });
}
