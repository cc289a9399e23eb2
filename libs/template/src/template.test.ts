import { describe, expect, test } from 'vitest';
import { parseTemplate, TemplateError } from './index.ts';

const DATA = new Map(
  Object.entries({
    user: 'ada',
    empty: '',
    'tls.crt': 'PEM',
    größe: 'L',
    doc: '{"db":{"port":5432},"hosts":["a","b","c"],"none":null}',
  }).map(([key, value]) => [key, Buffer.from(value)]),
);

const render = (source) => parseTemplate(source).render(DATA).toString();

describe('syntax', () => {
  test.for([
    ['', ''],
    ['é }} { {{.user}} {{ $.user }} {{ .größe }}', 'é }} { ada ada L'],
    ['a \n{{- .user -}}\t\n b', 'aadab'],
    ['a {{-3}} {{- 3 }}', 'a -33'],
    ['a {{/* }} \n */}} b {{- /* c */ -}} c', 'a  bc'],
    ['{{ "a\\tb\\u00e9\\x41\\101}}" }}{{ `\\n"` }}', 'a\tbéAA}}\\n"'],
    ["{{ 'a' }} {{ '\\n' }} {{ 'é' }} {{ '\\'' }}", '97 10 233 39'],
    [
      '{{ 0x1F }} {{ 017 }} {{ 0b11 }} {{ 1_000 }} {{ -1.50 }} {{ 1e6 }} {{ .5 }}',
      '31 15 3 1000 -1.5 1e+06 0.5',
    ],
    ['{{ true }} {{ list nil false }}', 'true [<nil> false]'],
    ['{{ .user | upper | printf "%s-%s" (lower "X") }}', 'x-ADA'],
    ['{{ (fromJson .doc).db.port }} {{ $d := fromJson .doc }}{{ $d.db.port }}', '5432 5432'],
    ['{{ $x := 1 }}{{ if true }}{{ $x := 2 }}{{ end }}{{ $x }}', '1'],
    ['{{ $x := 1 }}{{ if true }}{{ $x = 2 }}{{ end }}{{ $x }}', '2'],
    ['{{ if .empty }}a{{ else if .user }}b{{ else }}c{{ end }}', 'b'],
    ['{{ with .empty }}a{{ else with .user }}{{ . }}{{ end }}', 'ada'],
    ['{{ with $x := .empty }}a{{ else }}{{ .user }}{{ $x }}{{ end }}', 'ada'],
    ['{{ range $i, $v := (fromJson .doc).hosts }}{{ $i }}{{ $v }}{{ . }}{{ end }}', '0aa1bb2cc'],
    ['{{ range $k, $v := dict "b" 1 "a" 2 "B" 3 }}{{ $k }}{{ $v }}{{ end }}', 'B3a2b1'],
    ['{{ range list }}a{{ else }}{{ .user }}{{ end }}', 'ada'],
    [
      '{{ range 9 }}{{ if eq . 1 }}{{ continue }}{{ else if eq . 3 }}{{ break }}{{ end }}{{ . }}{{ end }}',
      '02',
    ],
    ['{{ or .user .missing }}{{ and .empty .missing }}{{ 0 | or "" }}', 'ada0'],
    ['{{ index . "tls.crt" }} {{ index (fromJson .doc) "hosts" 1 }} {{ index .user 0 }}', 'PEM b 97'],
  ])('%j', ([source, output]) => expect(render(source)).toBe(output));
});

describe('a missing key', () => {
  test.for([
    '{{ index . "x" | default "d" }}',
    '{{ default "d" (index . "x") }}',
    '{{ "x" | index . | default "d" }}',
    '{{ index (fromJson .doc) "x" "y" | default "d" }}',
    '{{ if index . "x" }}a{{ else }}d{{ end }}',
    '{{ with $x := (index . "x") }}a{{ else }}d{{ end }}',
  ])('is optional in %s', (source) => expect(render(source)).toBe('d'));

  test.for([
    '{{ .x }}',
    '{{ .x | default "d" }}',
    '{{ if .x }}{{ end }}',
    '{{ index . "x" }}',
    '{{ index . "x" | quote | default "d" }}',
    '{{ $x := index . "x" }}',
    '{{ default "d" ($x := index . "x") }}',
    '{{ default (index . "x") "" }}',
    '{{ range index . "x" }}{{ end }}',
    '{{ if not (index . "x") }}{{ end }}',
    '{{ .constructor }}',
    '{{ (fromJson .doc).__proto__ }}',
    '{{ index (dict) "toString" }}',
  ])('fails %s', (source) => expect(() => render(source)).toThrow(/: no key "\w+"; /));
});

describe('errors', () => {
  test.for([
    ['{{ if false }}{{ now }}{{ end }}', /"now" is not allowed/],
    ['{{ randAlpha 3 }}', /not allowed/],
    ['{{ constructor }}', /no function "constructor"/],
    ['{{ define "a" }}{{ end }}', /define is not supported/],
    ['{{ template "a" }}', /template is not supported/],
    ['{{ block "a" . }}{{ end }}', /block is not supported/],
    ['{{ .a', /action is not closed/],
    ['{{ "a }}', /quote is not closed/],
    ['{{/* a */ }}', /comment is not closed/],
    ['{{ if 1 }}', /if is not closed/],
    ['{{ end }}', /unexpected "end"/],
    ['{{ if 1 }}{{ else }}{{ else }}{{ end }}', /unexpected "else"/],
    ['{{ }}', /write a value/],
    ['{{ (1 }}', /write \) here/],
    ['{{ .my-key }}', /key with a dash/],
    ['{{ .a .b }}', /only a function/],
    ['{{ 1 | .a }}', /name a function/],
    ['{{ nil }}', /only as an argument/],
    ['{{ upper }}', /number of arguments/],
    ['{{ if 1 }}{{ $x := 1 }}{{ end }}{{ $x }}', /no variable "\$x"/],
    ['{{ range 1 }}{{ else }}{{ break }}{{ end }}', /outside a range/],
    ['{{ "\\q" }}', /invalid escape/],
    ["{{ 'ab' }}", /exactly one character/],
    ['{{ 08 }}', /not a number/],
    ['{{ \u009b }}', /unexpected "\\u\{9b\}"/],
    [`{{ ${'a'.repeat(500)} }}`, /"a{100}…"/],
  ])('parsing refuses case %#', ([source, message]) => expect(() => parseTemplate(source)).toThrow(message));

  test.for([
    ['{{ (fromJson .doc).none }}', /no value to print/],
    ['{{ .user.length }}', /not a map/],
    ['{{ index . .user }}', /the computed key/],
    ['{{ index (list 1) 1 | default 2 }}', /out of range/],
    ['{{ range .user }}{{ end }}', /range cannot/],
    ['{{ index . "x" | required "x is needed" }}', /empty: "x is needed"/],
    ['{{ required .user .empty }}', /missing or empty; /],
  ])('rendering refuses %s', ([source, message]) => expect(() => render(source)).toThrow(message));

  test('give the line, and the column in characters', () => {
    const run = () => render('a\n😀 {{ $.password }}');
    expect(run).toThrow(TemplateError);
    expect(run).toThrow(expect.objectContaining({ line: 2, column: 7 }));
    expect(run).toThrow(/^line 2, column 7: no key "password"; /);
  });
});
