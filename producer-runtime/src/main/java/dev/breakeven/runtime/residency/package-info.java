/** The workload that streams a model's layers. */
@NullMarked
package dev.breakeven.runtime.residency;

import org.jspecify.annotations.NullMarked;
