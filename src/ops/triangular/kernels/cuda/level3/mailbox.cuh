// The fast way from one task to the next few. A flag costs three trips to the cache in a row: the writer's
// fence, the flag, then the data. Here each 32-bit word travels with a tag in one atomic 64-bit store, so a
// reader polls the data itself. A thread reads exactly what the thread of the same index wrote.
#include "cuda/level3/diagonal.cuh"

constexpr int LETTER_WORDS = sizeof(Half) / sizeof(uint);

// A panel has MAIL boxes, used in turn. Whoever reuses one has heard from all its readers.
struct Mailbox {
  ulong* first;

  FUNCTION ulong* pair(int step, int half, int word) const {
    return first + ((step % max(MAIL, 1) * HALVES + half) * LETTER_WORDS + word) * THREADS +
           2 * thread_index();
  }

  FUNCTION void send(int step, int half, const Half& x) const {
    uint words[LETTER_WORDS];
    memcpy(words, &x, sizeof x);
    const ulong tag = ulong(step + 1) << 32;
    UNROLL for (int word = 0; word < LETTER_WORDS; word += 2) {
      asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(pair(step, half, word)),
                   "l"(tag | words[word]), "l"(tag | words[word + 1])
                   : "memory");
    }
  }

  FUNCTION Half receive(int step, int half) const {
    ulong tagged[LETTER_WORDS];
    for (bool complete = false; !complete;) {
      UNROLL for (int word = 0; word < LETTER_WORDS; word += 2) {
        asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                     : "=l"(tagged[word]), "=l"(tagged[word + 1])
                     : "l"(pair(step, half, word))
                     : "memory");
      }
      complete = true;
      UNROLL for (int word = 0; word < LETTER_WORDS; ++word) complete &= uint(tagged[word] >> 32) == step + 1;
    }
    uint words[LETTER_WORDS];
    UNROLL for (int word = 0; word < LETTER_WORDS; ++word) words[word] = tagged[word];
    Half x;
    memcpy(&x, words, sizeof x);
    return x;
  }
};

FUNCTION Mailbox mailbox_of(MATRIX(mail), int panel) {
  return {matrix_at(ulong, mail, 0) + (Index)panel * MAIL * HALVES * LETTER_WORDS * THREADS};
}
