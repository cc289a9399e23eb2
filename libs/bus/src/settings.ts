import { parseServerUrl, type Setting } from '@freshet/runtime/settings';

const natsUrl: Setting<URL[]> = {
  env: 'FRESHET_NATS_URL',
  placeholder: 'url',
  description:
    'The NATS server, with JetStream on: nats://[user:password@ or token@]host:port, or tls://. Separate several with commas.',
  expects: 'a URL such as nats://nats.freshet:4222',
  parse(text) {
    const urls = text.split(',').map((part) => parseServerUrl(part.trim(), ['nats', 'tls']));
    return urls.every((url) => url !== undefined) ? urls : undefined;
  },
};

export const busSettings = { natsUrl };
