/**
 * Takes both alphabets, line breaks and missing padding. Undefined for anything else, which
 * Buffer.from would turn into wrong bytes without a word.
 */
export function decodeBase64(text: string): Buffer | undefined {
  const digits = text.replace(/\s/g, '').replace(/={1,2}$/, '');
  if (/[^\w+/-]/.test(digits) || digits.length % 4 === 1) return undefined;
  return Buffer.from(digits, 'base64');
}
