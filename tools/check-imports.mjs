// Holds every import in the workspace against the rules in import-rules.mjs.
import { readdirSync, readFileSync } from 'node:fs';
import ts from 'typescript';
import { problemWith } from './import-rules.mjs';

const manifestOf = (folder) => JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
const projects = ['libs', 'services', 'test'].flatMap((group) =>
  readdirSync(group).map((name) => `${group}/${name}`),
);
const testTools = Object.keys(manifestOf('.').devDependencies);

for (const project of projects) {
  const { dependencies, devDependencies } = manifestOf(project);
  const files = readdirSync(`${project}/src`, { recursive: true }).filter((name) => name.endsWith('.ts'));
  for (const file of files.map((name) => `${project}/src/${name}`)) {
    const isTest = file.endsWith('.test.ts') || project.startsWith('test/');
    const declared = [
      ...Object.keys(dependencies ?? {}),
      ...(isTest ? [...Object.keys(devDependencies ?? {}), ...testTools] : []),
    ];
    for (const { fileName: specifier } of ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles) {
      const problem = problemWith({ project, file, specifier, declared, isTest });
      if (!problem) continue;
      console.error(`${file}: imports ${specifier}, but ${problem}`);
      process.exitCode = 1;
    }
  }
}
