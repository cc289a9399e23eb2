import protobuf from 'protobufjs';

/** Only the field numbers and wire types must agree with COSI's cosi.proto. An enum travels as an int32. */
const V1ALPHA1 = `
  message GrantRequest {
    string bucket_id = 1; string name = 2; int32 authentication_type = 3; map<string, string> parameters = 4;
  }
  message GrantReply { string account_id = 1; map<string, Credentials> credentials = 2; }
  message Credentials { map<string, string> secrets = 1; }`;

const V1ALPHA2 = `
  message Choice { int32 value = 1; }
  message GrantRequest {
    message Bucket { string bucket_id = 1; Choice access_mode = 2; }
    string account_name = 1; Choice protocol = 2; Choice authentication_type = 3;
    string service_account_name = 4; map<string, string> parameters = 5; repeated Bucket buckets = 6;
  }
  message GrantReply {
    message Bucket { string bucket_id = 1; BucketInfo bucket_info = 2; }
    string account_id = 1; repeated Bucket buckets = 2; Credentials credentials = 3;
  }
  message BucketInfo {
    message S3 { string bucket_id = 1; string endpoint = 2; string region = 3; Choice addressing_style = 4; }
    message Azure { string storage_account = 1; }
    message Gcs { string project_id = 1; string bucket_name = 2; }
    S3 s3 = 1; Azure azure = 2; Gcs gcs = 3;
  }
  message Credentials {
    message S3 { string access_key_id = 1; string access_secret_key = 2; }
    message Azure { string access_token = 1; string expiry_timestamp = 2; }
    message Gcs {
      string access_id = 1; string access_secret = 2; string private_key_name = 3; string service_account = 4;
    }
    S3 s3 = 1; Azure azure = 2; Gcs gcs = 3;
  }`;

export interface Call {
  path: string;
  request: protobuf.Type;
  reply: protobuf.Type;
}

export interface Calls {
  info: Call;
  grant: Call;
}

function callsOf(protoPackage: string, grantMessages: string): Calls {
  const { root } = protobuf.parse(
    `syntax = "proto3"; message InfoRequest {} message InfoReply { string name = 1; } ${grantMessages}`,
  );
  const call = (method: string, stem: string): Call => ({
    path: `/${protoPackage}.${method}`,
    request: root.lookupType(`${stem}Request`),
    reply: root.lookupType(`${stem}Reply`),
  });
  return {
    info: call('Identity/DriverGetInfo', 'Info'),
    grant: call('Provisioner/DriverGrantBucketAccess', 'Grant'),
  };
}

/** Newest first. */
export const CALLS = {
  v1alpha2: callsOf('sigs.k8s.io.cosi.v1alpha2', V1ALPHA2),
  v1alpha1: callsOf('cosi.v1alpha1', V1ALPHA1),
};

export type Version = keyof typeof CALLS;
