import { ANNOTATIONS, earliest, parseTime } from '@freshet/api';

export interface StatedExpiry {
  expiresAt: number | undefined;
  /** An annotation that cannot be read must not keep a new credential from its application. */
  warning?: string;
}

/** What a Secret's annotations say. Each SecretSync that merges into it may have added one of its own. */
export function statedExpiry(whose: string, annotations: Record<string, string> = {}): StatedExpiry {
  const times = Object.entries(annotations)
    .filter(([name, text]) => name.startsWith(ANNOTATIONS.expiresAt) && text !== '')
    .map(([, text]) => parseTime(text));
  const [problem] = times.flatMap((time) => (time.ok ? [] : time.problem));
  return {
    expiresAt: earliest(times.map((time) => (time.ok && time.value > 0 ? time.value : undefined))),
    warning: problem && `${ANNOTATIONS.expiresAt} on ${whose} is ignored: ${problem}`,
  };
}
