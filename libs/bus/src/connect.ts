import { SECOND } from '@freshet/api';
import { AccessError, type AccessOption, type NatsAccess, openConnection } from '@freshet/client/access';
import { type Setting, SettingError } from '@freshet/runtime';
import type { ConnectionOptions, NatsConnection } from 'nats';
import { busSettings, type BusValues } from './settings.ts';

const SETTING_FOR: Record<AccessOption, Setting<unknown>> = {
  url: busSettings.natsUrl,
  user: busSettings.natsUser,
  password: busSettings.natsPassword,
  token: busSettings.natsToken,
  credsFile: busSettings.natsCredsFile,
  caFile: busSettings.natsCaFile,
  certFile: busSettings.natsCertFile,
  keyFile: busSettings.natsKeyFile,
};

const RECONNECTING: ConnectionOptions = {
  timeout: 5 * SECOND,
  maxReconnectAttempts: -1,
  reconnectTimeWait: 500,
  ignoreAuthErrorAbort: true,
  // Two unanswered pings end a connection that has gone silent.
  pingInterval: 5 * SECOND,
  noAsyncTraces: true,
};

/** One attempt. Throws a SettingError where trying again cannot help. */
export async function connectToNats(
  values: BusValues,
  client: string,
  more?: ConnectionOptions,
): Promise<NatsConnection> {
  const options = { name: `freshet-${client}`, ...RECONNECTING, ...more };
  const connection = await openConnection(values.natsUrl, accessIn(values), options).catch(
    (error: unknown) => {
      throw error instanceof AccessError ? new SettingError(SETTING_FOR[error.option], error.problem) : error;
    },
  );
  const problem = problemWithServer(connection, values);
  if (!problem) return connection;
  await connection.close();
  throw problem;
}

function accessIn(values: BusValues): NatsAccess {
  return {
    user: values.natsUser,
    password: values.natsPassword,
    token: values.natsToken,
    credsFile: values.natsCredsFile,
    caFile: values.natsCaFile,
    certFile: values.natsCertFile,
    keyFile: values.natsKeyFile,
    inboxPrefix: values.natsInboxPrefix,
  };
}

function problemWithServer(
  { info }: NatsConnection,
  { natsReplicas = 1 }: BusValues,
): SettingError | undefined {
  if (!info?.jetstream) {
    return new SettingError(busSettings.natsUrl, 'names a server without JetStream: start it with -js');
  }
  if (natsReplicas > 1 && !info.cluster) {
    return new SettingError(
      busSettings.natsReplicas,
      'is above 1, but the server is in no cluster: set it to 1',
    );
  }
  return undefined;
}
