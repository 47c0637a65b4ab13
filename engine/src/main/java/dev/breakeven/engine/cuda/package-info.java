/** The CUDA device: JCuda's driver API, cuBLAS and NVRTC. It has no thread of its own. */
@NullMarked
package dev.breakeven.engine.cuda;

import org.jspecify.annotations.NullMarked;
