export interface Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
  expiration?: Date;
}

export interface CredentialSource {
  /** The same object for as long as the credentials are the same. */
  get(): Promise<Credentials>;
  /** Says that they were denied something, which new ones might not be. */
  doubt?(): void;
}
