// Loaded into each service by NODE_OPTIONS. It lets a trial set the process's clock, and tell who made a request.
const { subscribe } = require('node:diagnostics_channel');
const { readFileSync } = require('node:fs');
const { ClientRequest } = require('node:http');

const { FAULTS_CLOCK_FILE, FAULTS_PROCESS } = process.env;

let offset = 0;
process.on('SIGUSR2', () => (offset = Number(readFileSync(FAULTS_CLOCK_FILE, 'utf8'))));

const trueNow = Date.now;
Date.now = () => trueNow() + offset;
globalThis.Date = new Proxy(Date, {
  construct: (target, args, subclass) =>
    Reflect.construct(target, args.length > 0 ? args : [Date.now()], subclass),
});

subscribe('undici:request:create', ({ request }) => request.addHeader('x-process', FAULTS_PROCESS));
ClientRequest.prototype.end = new Proxy(Reflect.get(ClientRequest.prototype, 'end'), {
  apply(end, request, args) {
    if (!request.headersSent) request.setHeader('x-process', FAULTS_PROCESS);
    return Reflect.apply(end, request, args);
  },
});
