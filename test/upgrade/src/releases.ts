/** Every release that this build must be able to take over from. A new release is one more line. */
export const RELEASES = [{ version: '0.1.0', commit: 'c9c45f754be395e652188c224edd644e3a523c94' }];
