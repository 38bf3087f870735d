// Renders the notes of a subtractive synthesizer, each with an oscillator, envelope and filter.
#include "driver.h"

#include <algorithm>
#include <cmath>
#include <vector>

constexpr float SAMPLE_RATE = 44100;

enum class Waveform { Saw, Square, Triangle };

struct Note {
  Waveform waveform;
  float hertz, velocity, brightness, resonance;
  int held_samples;
};

class Oscillator {
public:
  Oscillator(Waveform waveform, float hertz) : waveform(waveform), step(hertz / SAMPLE_RATE) {}

  float next() {
    phase += step;
    if (phase >= 1)
      phase -= 1;
    switch (waveform) {
    case Waveform::Saw:
      return 2 * phase - 1 - rounding(phase);
    case Waveform::Square:
      if (phase < 0.5f)
        return 1 + rounding(phase) - rounding(phase + 0.5f);
      return -1 + rounding(phase) - rounding(phase - 0.5f);
    default:
      return 4 * std::abs(phase - 0.5f) - 1;
    }
  }

private:
  // Rounds off a jump at phase zero, which would alias.
  float rounding(float t) const {
    if (t < step)
      return -(t / step - 1) * (t / step - 1);
    if (t > 1 - step)
      return ((t - 1) / step + 1) * ((t - 1) / step + 1);
    return 0;
  }

  Waveform waveform;
  float step, phase = 0;
};

class Envelope {
public:
  void release() { stage = Release; }
  bool finished() const { return stage == Release && level < 1e-4f; }

  float next() {
    switch (stage) {
    case Attack:
      level += 0.004f;
      if (level >= 1)
        stage = Decay;
      break;
    case Decay:
      level += 0.001f * (0.6f - level);
      break;
    case Release:
      level *= 0.997f;
      break;
    }
    return level;
  }

private:
  enum { Attack, Decay, Release } stage = Attack;
  float level = 0;
};

KERNEL void render(const std::vector<Note> &notes, std::vector<std::vector<float>> &tracks) {
  for (size_t v = 0; v < notes.size(); v++) {
    const Note &note = notes[v];
    std::vector<float> &track = tracks[v];
    Oscillator oscillator(note.waveform, note.hertz);
    Envelope envelope;
    float low = 0, band = 0;
    int n = 0;
    for (; n < int(track.size()) && !envelope.finished(); n++) {
      if (n == note.held_samples)
        envelope.release();
      float level = envelope.next();
      float cutoff = std::min(0.03f + note.brightness * level, 0.7f);
      float high = oscillator.next() - low - band / note.resonance;
      band += cutoff * high;
      low += cutoff * band;
      float driven = low * level * note.velocity;
      track[n] = driven / (1 + std::abs(driven));
    }
    std::fill(track.begin() + n, track.end(), 0.0f);
  }
}

void benchmark() {
  int voices = SIZE(256), samples = opaque(16000);
  std::vector<Note> notes;
  static std::vector<std::vector<float>> tracks(voices, std::vector<float>(samples));
  for (int v = 0; v < voices; v++) {
    notes.push_back({Waveform(v / 3 % 3), 65.4f * std::exp2(v * 7 % 48 / 12.0f),
                     0.5f + 0.05f * (v % 11), 0.2f + 0.1f * (v % 7), 1 + 0.5f * (v % 5),
                     8000 + v * 1237 % 7000});
    use_as_output(F32, tracks[v].data(), samples * sizeof(float));
  }
  TIME(render(notes, tracks));
}
