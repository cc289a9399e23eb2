import { MAX_NUMBER_LENGTH } from '../limits.ts';
import { DecodedNumber } from '../values/value.ts';

const NULL = /^(?:~|null|Null|NULL|)$/;
const TRUE = /^(?:y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const OTHER_BASE = /^([-+]?)(0x[\da-f]+|0b[01]+|0o?[0-7]+)$/i;
const DECIMAL = /^([-+]?)(?=\.?\d)(\d*)(?:\.(\d*))?(e[-+]?\d+)?$/i;

/** What an unquoted scalar means to Helm, which reads YAML 1.1. Undefined for a string. */
export function resolvePlain(text: string): DecodedNumber | boolean | null | undefined {
  if (NULL.test(text)) return null;
  if (TRUE.test(text) || FALSE.test(text)) return TRUE.test(text);
  if (text.length > MAX_NUMBER_LENGTH || !/^[-+.\d][-+.\w]*$/.test(text)) return undefined;
  const bare = text.replaceAll('_', '');
  const [, baseSign, based] = OTHER_BASE.exec(bare) ?? [];
  if (based) {
    const magnitude = BigInt(based.replace(/^0(?=\d)/, '0o'));
    // Go leaves these as text, which suits an address or a digest.
    if (magnitude >= 2n ** 64n) return undefined;
    return new DecodedNumber(String(baseSign === '-' ? -magnitude : magnitude));
  }
  const [match, sign, whole = '', fraction, exponent = ''] = DECIMAL.exec(bare) ?? [];
  if (!match) return undefined;
  const digits = (whole.replace(/^0+/, '') || '0') + (fraction ? `.${fraction}` : '');
  return new DecodedNumber((sign === '-' ? '-' : '') + digits + exponent);
}
