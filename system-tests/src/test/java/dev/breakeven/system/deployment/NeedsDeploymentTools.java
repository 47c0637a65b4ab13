package dev.breakeven.system.deployment;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Marks a test that needs what {@code .ci/run} installs. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@EnabledIfEnvironmentVariable(
        named = "BREAKEVEN_DEPLOYMENT_TESTS",
        matches = ".+",
        disabledReason = "needs the tools that .ci/run installs")
@interface NeedsDeploymentTools {}
