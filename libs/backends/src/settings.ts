import { BlockList, isIP } from 'node:net';
import type { Setting } from '@freshet/runtime/settings';

const backendAllowCidrs: Setting<BlockList> = {
  env: 'FRESHET_BACKEND_ALLOW_CIDRS',
  placeholder: 'cidrs',
  description: 'Ranges that a namespaced backend may reach although they are loopback or link-local.',
  fallback: '',
  expects: 'address ranges separated by commas, such as 127.0.0.0/8,::1/128',
  parse(text) {
    const ranges = new BlockList();
    for (const range of text.split(/[\s,]+/).filter(Boolean)) {
      const [, address = '', prefix] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
      const bits = isIP(address) === 6 ? 128 : 32;
      if (!isIP(address) || Number(prefix ?? bits) > bits) return undefined;
      ranges.addSubnet(address, Number(prefix ?? bits), bits === 128 ? 'ipv6' : 'ipv4');
    }
    return ranges;
  },
};

export const backendSettings = { backendAllowCidrs };
