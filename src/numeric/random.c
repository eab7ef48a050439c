#include "pkcov/numeric/random.h"

#include <Random123/philox.h>
#include <gsl/gsl_randist.h>
#include <string.h>

void random_refill(Random *random)
{
    philox4x32_key_t key = {{random->key[0], random->key[1]}};
    for (size_t i = 0; i < RANDOM_BUFFER; i += 4, random->block++) {
        philox4x32_ctr_t counter = {{(uint32_t)random->block, (uint32_t)(random->block >> 32),
                                     (uint32_t)random->replicate,
                                     (uint32_t)(random->replicate >> 32)}};
        philox4x32_ctr_t bits = philox4x32(counter, key);
        memcpy(&random->buffer[i], bits.v, sizeof bits.v);
    }
    random->used = 0;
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
