/** Starts a gateway for one test, and returns a function that posts to it. */
export async function startGateway(world, onTestFinished, env = {}) {
  const { FRESHET_GATEWAY_TOKEN } = world.sandbox.env;
  const [gateway] = await world.startServices(['gateway'], { FRESHET_GATEWAY_TOKEN, ...env });
  onTestFinished(() => gateway.program.stop('SIGTERM'));
  const authorization = `Bearer ${FRESHET_GATEWAY_TOKEN}`;
  const post = async (path, body, headers = {}, method = 'POST') => {
    const text = typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);
    const response = await fetch(gateway.url + path, {
      method,
      body: text,
      headers: { authorization, ...headers },
    });
    return {
      status: response.status,
      retryAfter: response.headers.get('retry-after'),
      ...(await response.json()),
    };
  };
  return Object.assign(post, { gateway });
}

/** What EventBridge sends when a secret gets a new current version. */
export function labelUpdated(name, versionId) {
  return {
    version: '0',
    id: crypto.randomUUID(),
    'detail-type': 'Secret Label Updated',
    source: 'aws.secretsmanager',
    resources: [`arn:aws:secretsmanager:eu-west-1:123456789012:secret:${name}-AbC123`],
    detail: { name, labelUpdated: 'AWSCURRENT', versionId },
  };
}
