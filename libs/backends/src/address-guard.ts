import { lookup } from 'node:dns';
import { BlockList, isIP, type LookupFunction } from 'node:net';
import { TransportError } from '@freshet/runtime';

export const ADDRESS_REFUSED = 'EADDRREFUSED';

/** What only the syncer's own pod or node should reach: sidecars, and the cloud's metadata service. */
const LOCAL = new BlockList();
LOCAL.addSubnet('0.0.0.0', 8);
LOCAL.addSubnet('127.0.0.0', 8);
LOCAL.addSubnet('169.254.0.0', 16);
LOCAL.addSubnet('::', 96, 'ipv6');
LOCAL.addSubnet('fe80::', 10, 'ipv6');
// Where EC2 serves metadata and pod identities over IPv6.
LOCAL.addSubnet('fd00:ec2::', 32, 'ipv6');

export type AddressGuard = (address: string) => boolean;

export const ANY_ADDRESS: AddressGuard = () => true;

/** For backends that tenants define. An IPv4 address in IPv6 form counts as the IPv4 address. */
export function tenantGuard(allowed: BlockList): AddressGuard {
  return (address) => {
    const family = isIP(address) === 6 ? 'ipv6' : 'ipv4';
    return !LOCAL.check(address, family) || allowed.check(address, family);
  };
}

/** Judges the addresses that will be dialled, so a name cannot resolve one way for the check and another after. */
export function guardedLookup(mayDial: AddressGuard): LookupFunction {
  return (hostname, options, done) => {
    lookup(hostname, { ...options, all: true }, (error, found) => {
      if (error) return done(error, '');
      const permitted = found.filter(({ address }) => mayDial(address));
      const [first] = permitted;
      if (!first) return done(new TransportError(ADDRESS_REFUSED), '');
      return options.all ? done(null, permitted) : done(null, first.address, first.family);
    });
  };
}
