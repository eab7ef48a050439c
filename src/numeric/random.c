#include "pkcov/numeric/random.h"

#include "pkcov/base/system.h"

#include <Random123/philox.h>
#include <gsl/gsl_randist.h>
#include <string.h>

/* Written block by block, so that the compiler computes several side by side. */
VECTORISED static void fill_blocks(Random *random, uint32_t *restrict bits, size_t blocks)
{
    philox4x32_key_t key = {{random->key[0], random->key[1]}};
    uint64_t first = random->block, replicate = random->replicate;
#pragma omp simd
    for (size_t i = 0; i < blocks; i++) {
        philox4x32_ctr_t counter = {{(uint32_t)(first + i), (uint32_t)((first + i) >> 32),
                                     (uint32_t)replicate, (uint32_t)(replicate >> 32)}};
        philox4x32_ctr_t block = philox4x32(counter, key);
        for (size_t k = 0; k < 4; k++)
            bits[4 * i + k] = block.v[k];
    }
    random->block += blocks;
}

void random_refill(Random *random)
{
    fill_blocks(random, random->buffer, RANDOM_BUFFER / 4);
    random->used = 0;
}

void random_fill(Random *random, uint32_t *bits, size_t count)
{
    size_t done = 0;
    for (; done < count && random->used < RANDOM_BUFFER; done++)
        bits[done] = random_bits(random);
    size_t blocks = (count - done) / 4;
    fill_blocks(random, bits + done, blocks);
    for (done += 4 * blocks; done < count; done++)
        bits[done] = random_bits(random);
}

static unsigned long get_bits(void *random)
{
    return random_bits(random);
}

static double get_uniform(void *random)
{
    return random_uniform(random);
}

static const gsl_rng_type philox_type = {
    .name = "philox4x32-10",
    .max = UINT32_MAX,
    .size = sizeof(Random),
    .get = get_bits,
    .get_double = get_uniform,
};

/* FNV-1a. */
static uint32_t hash(const char *text)
{
    uint32_t value = 2166136261U;
    for (; *text; text++)
        value = (value ^ (unsigned char)*text) * 16777619U;
    return value;
}

void random_start(Random *random, size_t seed, const char *purpose, uint64_t replicate)
{
    random->gsl = (gsl_rng){.type = &philox_type, .state = random};
    random->key[0] = (uint32_t)seed;
    random->key[1] = hash(purpose);
    random->replicate = replicate;
    random->block = 0;
    random->used = RANDOM_BUFFER;
}

double random_normal(Random *random)
{
    return gsl_ran_gaussian_ziggurat(&random->gsl, 1);
}

double random_chi_square(Random *random, double df)
{
    return df > 0 ? gsl_ran_chisq(&random->gsl, df) : 0;
}
