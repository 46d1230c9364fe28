"""The programs, which were chosen before any was measured. One that gains nothing, or fails, stays on the list."""

# A group's title, and for each of its programs the file's name and a label.
GROUPS = {
    "Bound by products, or by other work": {
        "gpt2_training": "Training GPT-2 (transformers, bf16)",
        "llama_training": "Training Llama (transformers, bf16)",
        "llama_decoding": "Decoding with Llama (transformers, bf16)",
        "lora_training": "Fine-tuning with LoRA (peft, bf16)",
        "bert_inference": "BERT inference (transformers, f16)",
        "vit_inference": "ViT-B inference (timm, f32)",
        "swin_training": "Training Swin (timm, bf16)",
        "resnet_training": "Training ResNet-50 (timm, bf16)",
        "muon": "Muon optimizer (PyTorch, bf16)",
        "graph_training": "Training GraphSAGE (PyG, f32)",
        "equivariant_forces": "Equivariant forces (e3nn, f32)",
        "lanczos": "Lanczos eigensolver (CuPy, f64)",
        "correlation": "Correlation matrix (CuPy, f64)",
    },
    "Bound by Cholesky or LU": {
        "gpytorch_regression": "Gaussian process (GPyTorch, f64)",
        "numpyro_regression": "Gaussian process (NumPyro, f64)",
        "kernel_ridge": "Kernel ridge (scikit-learn, host, f64)",
        "stiff_ensemble": "Stiff equations (diffrax, f64)",
        "recommender": "Alternating least squares (CuPy, f32)",
    },
    "Bound by QR, eigenvalues or the SVD": {
        "shampoo": "Shampoo optimizer (PyTorch, f32)",
        "pca": "PCA (CuPy, f32)",
        "tensor_network": "Tensor network (PyTorch, c64)",
        "point_alignment": "Point alignment (PyTorch, f32)",
        "square_root_filter": "Square-root filter (PyTorch, f32)",
        "low_rank_start": "Low-rank initialisation (peft, f32)",
    },
}
NAMES = [name for programs in GROUPS.values() for name in programs]

# What they import, by the names on PyPI. CuPy's has CUDA's version added.
PACKAGES = [
    "torch",
    "transformers",
    "peft",
    "timm",
    "torch-geometric",
    "e3nn",
    "gpytorch",
    "numpy",
    "scikit-learn",
    "jax",
    "numpyro",
    "diffrax",
    "cupy",
]
