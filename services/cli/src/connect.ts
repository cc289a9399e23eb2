import { Bus } from '@freshet/bus';
import { SettingError } from '@freshet/runtime/settings';

/** Unlike a service, a command does not wait for the broker. */
export async function connectOnce(urls: readonly URL[]): Promise<Bus> {
  try {
    return await Bus.connect(urls, 'cli');
  } catch (error) {
    if (error instanceof SettingError) throw error;
    const hosts = urls.map(({ host }) => host).join(', ');
    throw new Error(`cannot reach NATS at ${hosts} (${(error as Error).message}); check FRESHET_NATS_URL`, {
      cause: error,
    });
  }
}
