"""What the child processes do. The server imports these modules, so slow imports are local."""
