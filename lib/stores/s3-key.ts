/** S3 and MinIO form-encode keys in events and listings: `in/a b+c` comes as `in%2Fa+b%2Bc`. */
export function decodeS3Key(encoded: string): string {
  return decodeURIComponent(encoded.replaceAll("+", " "));
}
