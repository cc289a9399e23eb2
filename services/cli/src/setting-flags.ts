import {
  flagOf,
  readSettings,
  type Setting,
  type Settings,
  type SettingValues,
} from '@freshet/runtime/settings';
import { type Command, Option } from 'commander';

function optionFor(setting: Setting<unknown>): Option {
  const fallback = setting.fallback ? ` Default: ${setting.fallback}.` : '';
  return new Option(`${flagOf(setting)} <${setting.placeholder}>`, setting.description + fallback).env(
    setting.env,
  );
}

/** Gives the command a flag for each setting, and returns the function that reads them. */
export function addSettings<S extends Settings>(command: Command, settings: S): () => SettingValues<S> {
  for (const setting of Object.values(settings)) command.addOption(optionFor(setting).helpGroup('Settings:'));
  return () =>
    readSettings(
      settings,
      (setting) => command.getOptionValue(optionFor(setting).attributeName()) as string | undefined,
    );
}

export function isGivenAsFlag(command: Command, setting: Setting<unknown>): boolean {
  return (
    isGiven(command, setting) && command.getOptionValueSource(optionFor(setting).attributeName()) === 'cli'
  );
}

export function isGiven(command: Command, setting: Setting<unknown>): boolean {
  return Boolean(command.getOptionValue(optionFor(setting).attributeName()));
}
