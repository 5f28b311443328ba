version: v2
plugins:
  - local: protoc-gen-py
    out: src/sniffarr/gen
  - local: protoc-gen-connectrpc
    out: src/sniffarr/gen
    opt: io=async
