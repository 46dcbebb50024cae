// One step of SmolLM2-1.7B for many tokens at once: Q4_K weights times 8-bit activations, as the local runtime has it.
#include <immintrin.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum { WIDTH = 2048, HIDDEN = 8192, HEADS = 32, HEAD = 64, LAYERS = 24, WORDS = 49152, BATCH = 64, CONTEXT = 2048 };

// 32 rows by 256 columns; weights.py has the layout.
typedef struct { __m512i nibbles[8][8], scales[8][2], minimums[4][2]; __m512 scale[2], minimum[2]; } Tile;

static struct { int8_t values[8][BATCH][32]; int16_t sums[BATCH][8]; float scale[BATCH]; } blocks[HIDDEN / 256];

static void quantise(const float *x, int columns, int token) {
  for (int b = 0; b < columns / 256; b++, x += 256) {
    float top = 1e-30f;
    for (int i = 0; i < 256; i++) top = fmaxf(top, fabsf(x[i]));
    blocks[b].scale[token] = top / 127;
    for (int j = 0; j < 8; j++) {
      int sum = 0;
      for (int i = 0; i < 32; i++) sum += blocks[b].values[j][token][i] = (int)rintf(x[32 * j + i] * (127 / top));
      blocks[b].sums[token][j] = sum;
    }
  }
}

static void normalise(const float *x, const float *weight, float *out, int token) {
  float squares = 0;
  for (int i = 0; i < WIDTH; i++) squares += x[i] * x[i];
  for (int i = 0; i < WIDTH; i++) out[i] = x[i] * weight[i] / sqrtf(squares / WIDTH + 1e-5f);
  quantise(out, WIDTH, token);
}

static inline __m512i spread(const void *four_bytes) { return _mm512_broadcastd_epi32(_mm_loadu_si32(four_bytes)); }

// Multiplies the quantised tokens by a matrix, and returns the matrix after it.
static const Tile *multiply(const Tile *tiles, int rows, int columns, int count, float *out, int add) {
#pragma omp parallel for schedule(dynamic, 4)
  for (int row = 0; row < rows; row += 32) {
    __m512 total[BATCH][2];
    __m512i whole[BATCH][2], low = _mm512_set1_epi8(15);
    for (int t = 0; t < count; t++)
      for (int h = 0; h < 2; h++) {
        total[t][h] = add ? _mm512_loadu_ps(out + t * rows + row + 16 * h) : _mm512_setzero_ps();
        whole[t][h] = _mm512_setzero_si512();
      }
    for (int b = 0; b < columns / 256; b++) {
      const Tile *tile = tiles + (long)row / 32 * (columns / 256) + b;
      for (int j = 0; j < 8; j++) {
        __m512i first[8], second[8], first_scale = tile->scales[j][0], second_scale = tile->scales[j][1];
        for (int i = 0; i < 12; i++) __builtin_prefetch((__m512i *)(tile + 1) + 12 * j + i, 0, 2);
        for (int i = 0; i < 8; i++) {
          first[i] = tile->nibbles[j][i] & low;
          second[i] = _mm512_srli_epi16(tile->nibbles[j][i], 4) & low;
        }
        for (int t = 0; t < count; t++) {
          __m512i p = _mm512_setzero_si512(), q = p;  // Sixteen products of 4 by 8 bits fit in 16 bits.
          for (int i = 0; i < 8; i++) {
            __m512i x = spread(blocks[b].values[j][t] + 4 * i);
            p = _mm512_add_epi16(p, _mm512_maddubs_epi16(first[i], x));
            q = _mm512_add_epi16(q, _mm512_maddubs_epi16(second[i], x));
          }
          whole[t][0] = _mm512_add_epi32(whole[t][0], _mm512_madd_epi16(p, first_scale));
          whole[t][1] = _mm512_add_epi32(whole[t][1], _mm512_madd_epi16(q, second_scale));
        }
      }
      for (int t = 0; t < count; t++)
        for (int h = 0; h < 2; h++) {
          __m512i offset = _mm512_setzero_si512();
          for (int j = 0; j < 4; j++)
            offset = _mm512_add_epi32(offset, _mm512_madd_epi16(tile->minimums[j][h], spread(blocks[b].sums[t] + 2 * j)));
          __m512 sum = _mm512_cvtepi32_ps(whole[t][h]) * tile->scale[h] - _mm512_cvtepi32_ps(offset) * tile->minimum[h];
          total[t][h] += sum * blocks[b].scale[t];
          whole[t][h] = _mm512_setzero_si512();
        }
    }
    for (int t = 0; t < count; t++) memcpy(out + t * rows + row, total[t], sizeof total[t]);
  }
  return tiles + (long)rows / 32 * (columns / 256);
}

// A cell holds one head's key and value for one token, in half precision.
typedef struct { __m256i key[4], value[4]; } Cell;

static void attend(const float *query, const Cell *cells, const int32_t *history, int length, float *out) {
  float weights[CONTEXT], top = -1e30f, sum = 0;
  for (int p = 0; p < length; p++) {
    __m512 dot = _mm512_setzero_ps();
    for (int i = 0; i < 4; i++) {
      if (p + 8 < length) __builtin_prefetch((__m512i *)(cells + history[p + 8]) + i, 0, 2);
      dot += _mm512_loadu_ps(query + 16 * i) * _mm512_cvtph_ps(cells[history[p]].key[i]);
    }
    top = fmaxf(top, weights[p] = _mm512_reduce_add_ps(dot) / 8);
  }
  for (int p = 0; p < length; p++) sum += weights[p] = expf(fmaxf(weights[p] - top, -60));
  __m512 mixed[4] = {0};
  for (int p = 0; p < length; p++)
    for (int i = 0; i < 4; i++) mixed[i] += weights[p] * _mm512_cvtph_ps(cells[history[p]].value[i]);
  for (int i = 0; i < 4; i++) _mm512_storeu_ps(out + 16 * i, mixed[i] / sum);
}

// The first `answered` tokens get logits, and their rows of `x` become the states that the logits come from.
void forward(const Tile *tiles, const float *norms, const float (*turns)[HEAD], Cell *cache, long slots, int count,
             int answered, const int32_t (*histories)[CONTEXT], const int32_t *lengths, float (*x)[WIDTH], float *logits) {
  static float heads[BATCH][3][HEADS][HEAD], wide[BATCH][2][HIDDEN], y[BATCH][WIDTH];
  for (int layer = 0; layer < LAYERS; layer++, norms += 2 * WIDTH, cache += HEADS * slots) {
    for (int t = 0; t < count; t++) normalise(x[t], norms, y[t], t);
    tiles = multiply(tiles, 3 * WIDTH, WIDTH, count, ***heads, 0);
#pragma omp parallel for schedule(dynamic)
    for (int h = 0; h < HEADS; h++) {
      for (int t = 0; t < count; t++) {
        const float *turn = turns[lengths[t] - 1];
        for (int part = 0; part < 2; part++)
          for (int i = 0; i < HEAD; i += 2) {
            float *pair = heads[t][part][h] + i, a = pair[0], b = pair[1];
            pair[0] = a * turn[i] - b * turn[i + 1];
            pair[1] = a * turn[i + 1] + b * turn[i];
          }
        Cell *cell = cache + h * slots + histories[t][lengths[t] - 1];
        for (int i = 0; i < 4; i++) {
          cell->key[i] = _mm512_cvtps_ph(_mm512_loadu_ps(heads[t][1][h] + 16 * i), 0);
          cell->value[i] = _mm512_cvtps_ph(_mm512_loadu_ps(heads[t][2][h] + 16 * i), 0);
        }
      }
      for (int t = 0; t < count; t++) attend(heads[t][0][h], cache + h * slots, histories[t], lengths[t], y[t] + HEAD * h);
    }
    for (int t = 0; t < count; t++) quantise(y[t], WIDTH, t);
    tiles = multiply(tiles, WIDTH, WIDTH, count, *x, 1);
    for (int t = 0; t < count; t++) normalise(x[t], norms + WIDTH, y[t], t);
    tiles = multiply(tiles, 2 * HIDDEN, WIDTH, count, **wide, 0);
    for (int t = 0; t < count; t++) {
      for (int i = 0; i < HIDDEN; i++) wide[t][1][i] *= wide[t][0][i] / (1 + expf(fminf(-wide[t][0][i], 60)));
      quantise(wide[t][1], HIDDEN, t);
    }
    tiles = multiply(tiles, WIDTH, HIDDEN, count, *x, 1);
  }
  for (int t = 0; t < answered; t++) normalise(x[t], norms, x[t], t);
  if (answered) multiply(tiles, WORDS, WIDTH, answered, logits, 0);
}
