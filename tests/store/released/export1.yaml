tilewright_store: 1
devices:
  - device: cuda/NVIDIA H200/132
    problems:
      - problem: op=gemm type=bf16 trans_a=T trans_b=N m=96 n=16 k=64 batch=3 out_type=f32 bias=1 activation=gelu lda=72 stride_a=0 align_a=4
        winner:
          kernel: tiled:tile_m=64,tile_n=64,tile_k=16,thread_m=4,thread_n=4,slices=1
          us: 9.5
          untuned_us: 12.25
          vendor_us: 0.3333333333333333
          fingerprint: "007"
          at: 1700000000000
        measurements:
          - {kernel: tiled:slices=2, outcome: wrong, detail: "a: \"b\"\n#c é", fingerprint: "007", at: 2}
          - {kernel: tiled:slices=3, outcome: hung, detail: "a: \"b\"\n#c é", fingerprint: "007", at: 3}
          - {kernel: tiled:slices=4, outcome: crashed, detail: "a: \"b\"\n#c é", fingerprint: "007", at: 4}
          - {kernel: tiled:slices=5, outcome: failed, detail: "a: \"b\"\n#c é", fingerprint: "007", at: 5}
          - {kernel: "tiled:tile_m=64,tile_n=64,tile_k=16,thread_m=4,thread_n=4,slices=1", outcome: timed, us: 9.5, fingerprint: "007", at: 1}
  - device: opencl/pthread-haswell/2
    problems:
      - problem: op=syrk type=f64 trans_a=N m=32 n=32 k=8 batch=1
        winner:
          kernel: rank_update
          us: 3
          untuned_us: 4
          fingerprint: "f3"
          at: 1700000000002
      - problem: op=trsm type=c64 trans_a=C m=40 n=24 batch=1 side=R uplo=U diag=U
        winner:
          kernel: recursive
          us: 20
          fingerprint: "f2"
          at: 1700000000001
