import { expect, test } from 'vitest';
import { parseTemplate } from '../index.ts';

const evaluate = (pipeline) => parseTemplate(`{{ ${pipeline} }}`).render(new Map()).toString();

test.for([
  ['print 1 2 "a" 3 nil', '1 2a3 <nil>'],
  ['println "a" 1', 'a 1\n'],
  ['toString (dict "b" (list 1 "x") "a" true)', 'map[a:true b:[1 x]]'],
  ['printf "%-4s|%4s|%.1s|%q|%x|%%" "é" "é" "éa" "a\\n" "ab"', 'é   |   é|é|"a\\n"|6162|%'],
  ['printf "%05d|%+d|%#x|%b|%c|%t|%*d" -42 1 255 5 233 true 3 7', '-0042|+1|0xff|101|é|true|  7'],
  ['printf "%.0f|%.2f|%.2f|%e" 2.5 0.125 2.675 1234.5', '2|0.12|2.67|1.234500e+03'],
  ['printf "%[2]s%[1]s" "a" "b"', 'ba'],
  ['printf "%q" (list "a" "b")', '["a" "b"]'],
  ['quote "é\\xff\\x00\\u00a0" nil 1', '"é\\xff\\x00\\u00a0" "1"'],
  ['squote "a" 1', "'a' '1'"],
  ['upper "aßéᾳ"', 'AßÉᾼ'],
  ['lower "AİΣ"', 'aiσ'],
  ['trim "\\u00a0\\t a à\\n\\u3000"', 'a à'],
  ['"aab" | trimPrefix "a" | trimSuffix "b" | trimSuffix ""', 'a'],
  ['replace "aa" "$&" "aaaaa"', '$&$&a'],
  ['replace "" "-" "aé"', '-a-é-'],
  [
    'list (contains "aab" "aaab") (contains "" "") (hasPrefix "b" "ab") (hasSuffix "b" "ab")',
    '[true true false true]',
  ],
  ['splitList "," "a,,b" | toJson', '["a","","b"]'],
  ['splitList "" "aé" | join "+"', 'a+é'],
  ['list 1 nil "a" | join ","', '1,a'],
  ['list (len "é") (len (list 1)) (len (dict))', '[2 1 0]'],
  ['list (default 1 0) (default 1 "") (default 1 (list)) (default 1 "0")', '[1 1 1 0]'],
  ['required "m" false', 'false'],
  ['"a\\nb" | nindent 2', '\n  a\n  b'],
  [
    'list (eq 1 2 1) (ne "a" "b") (lt "B" "a") (le 2 2) (gt -1 -2) (ge 9 10) (not 0)',
    '[true true true true true false true]',
  ],
  ['urlquery "a b/é~*"', 'a+b%2F%C3%A9~%2A'],
  ['b64enc "\\xff"', '/w=='],
  ['b64dec "YW\\nI="', 'ab'],
  ['sha256sum ""', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855'],
  ['dict "b" "<\\xff\\n" "a" nil | toJson', '{"a":null,"b":"\\u003c\\ufffd\\n"}'],
  ['fromJson `{"__proto__": "\\ud83d\\ude00"}` | toJson', '{"__proto__":"😀"}'],
  [
    'dict "a10" (list 1 (dict "k" "yes" "l" (list))) "a2" "x\\ny\\n" "b" (dict "c" "d: e") | toYaml',
    'a2: |\n  x\n  y\na10:\n- 1\n- k: "yes"\n  l: []\nb:\n  c: \'d: e\'',
  ],
  [
    'fromYaml "a: &x {b: yes, c: \'1\'}\\nd: {<<: *x, c: 0x10, e: ~}" | toJson',
    '{"a":{"b":true,"c":"1"},"d":{"b":true,"c":16,"e":null}}',
  ],
])('as in Helm: %s', ([pipeline, output]) => expect(evaluate(pipeline)).toBe(output));

test.for([
  ['fromJson "[9007199254740993,1000000,1.10,1e400]" | toJson', '[9007199254740993,1000000,1.10,1e400]'],
  ['fromJson "1000000"', '1000000'],
  ['fromJson "123456789012345678901234567890" | printf "%d"', '123456789012345678901234567890'],
  ['fromJson "9007199254740993" | lt 9007199254740992', 'true'],
  ['fromJson "1.0e2" | eq 100', 'true'],
  ['fromJson "-0.0" | not', 'true'],
  ['fromYaml "a: 9007199254740993" | toYaml', 'a: 9007199254740993'],
])('numbers stay exact: %s', ([pipeline, output]) => expect(evaluate(pipeline)).toBe(output));

test.for([
  ['b64dec "YQ"', /not padded/],
  ['b64dec "Y=Q="', /not padded/],
  ['fromJson "[1,]"', /not JSON/],
  ['fromJson "01"', /not JSON/],
  ['fromJson ""', /not JSON/],
  ['fromYaml "a: ["', /plain YAML/],
  ['fromYaml "a: &a [*a]"', /plain YAML/],
  ['fromYaml "a: 1\\n---\\nb: 2"', /plain YAML/],
  ['printf "%d" "a"', /does not fit/],
  ['printf "%s"', /too few/],
  ['printf "a" 1', /more values/],
  ['eq 1 "1"', /cannot compare/],
  ['upper 1', /argument 1 of upper is not a string/],
  ['indent -1 "a"', /zero or more/],
])('%s fails', ([pipeline, message]) => expect(() => evaluate(pipeline)).toThrow(message));
