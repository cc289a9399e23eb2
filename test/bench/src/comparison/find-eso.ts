import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { ESO_API_VERSION, TUNED_FLAGS } from './contenders.ts';

const quoted = JSON.stringify;
const isFolder = (path) => statSync(path).isDirectory();
const isExecutable = (file) => (statSync(file).mode & 0o111) !== 0;
const isYaml = (file) => /\.ya?ml$/.test(file);

const filesIn = (folder) =>
  readdirSync(folder)
    .map((name) => join(folder, name))
    .filter((path) => existsSync(path) && !isFolder(path));

function executableIn(folder) {
  const found = filesIn(folder).filter(
    (file) => /^(eso|external-secrets)\b/.test(basename(file)) && !isYaml(file) && isExecutable(file),
  );
  if (found.length === 1) return found[0];
  throw new Error(
    `${quoted(folder)} holds ${found.length} executables named external-secrets or eso. Give --eso the path of the executable itself.`,
  );
}

/** A wrong program is refused now, and not after the other scenarios have run. */
function checkFlags(executable) {
  if (!isExecutable(executable))
    throw new Error(`${quoted(executable)} is not executable. Give --eso ESO's controller, or its folder.`);
  const { error, stdout } = spawnSync(executable, ['--help'], { env: {}, encoding: 'utf8', timeout: 30_000 });
  if (error)
    throw new Error(`${quoted(executable)} cannot be run (${error.code}). Use a build for this machine.`);
  const flags = ['--live-addr', '--metrics-addr', ...TUNED_FLAGS.map((flag) => flag.split('=')[0])];
  const missing = flags.filter((flag) => !stdout.includes(flag));
  if (missing.length > 0)
    throw new Error(
      `The help of ${quoted(executable)} lacks ${missing.join(', ')}. Use ESO's controller, in a version that has these flags, such as 2.9.`,
    );
}

/** A release's manifest also holds Deployments and webhooks. They are left out, since only the controller runs. */
function crdsIn(file) {
  const text = readFileSync(file, 'utf8');
  if (!text.includes('CustomResourceDefinition')) return [];
  const documents = parseAllDocuments(text, { prettyErrors: false });
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error)
    throw new Error(`${quoted(file)} is not valid YAML (${error.message}). Name ESO's CRDs with --eso-crds.`);
  return documents
    .map((document) => document.toJS())
    .filter((object) => object?.kind === 'CustomResourceDefinition')
    .map((crd) => ({ ...crd, spec: { ...crd.spec, conversion: undefined } }));
}

function crdsAt(path) {
  const crds = (isFolder(path) ? filesIn(path).filter(isYaml) : [path]).flatMap(crdsIn);
  const servedKinds = crds
    .filter(({ spec: { group, versions } }) =>
      versions?.some(({ name, served }) => served && `${group}/${name}` === ESO_API_VERSION),
    )
    .map(({ spec }) => spec.names?.kind);
  const missing = ['ExternalSecret', 'ClusterSecretStore'].find((kind) => !servedKinds.includes(kind));
  if (missing)
    throw new Error(
      `${quoted(path)} holds no CRD for ${missing} in ${ESO_API_VERSION}. Name ESO's CRDs with --eso-crds. Its source has them in deploy/crds/bundle.yaml.`,
    );
  return crds;
}

/** `path` is ESO's executable or its folder. The CRDs are a YAML file or a folder of them, by default that folder. */
export function findEso(path, crdsPath?) {
  const absent = [path, crdsPath].find((given) => given !== undefined && !existsSync(given));
  if (absent !== undefined) throw new Error(`There is no file or folder ${quoted(absent)}`);
  const executable = isFolder(path) ? executableIn(path) : path;
  checkFlags(executable);
  return { executable, crds: crdsAt(crdsPath ?? dirname(executable)) };
}
