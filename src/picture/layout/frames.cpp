#include "picture/layout/frames.h"

#include <algorithm>

#include "picture/layout/measure.h"

namespace mxviz::layout {
namespace {

// Where there are gates, the gap between them and the next row is padding enough.
double padding_at(const Area& area, Piece::Kind gate) {
  const bool has_gates = std::ranges::find(area.pieces, gate, &Piece::kind) != area.pieces.end();
  return has_gates ? 0 : kFramePadding;
}

// Widens the frame until the caption fits to the left of all gates of this kind.
void make_room_for_caption(Footprint& frame, const Area& area, const Placement& placement, Piece::Kind gate,
                           double caption_width) {
  double free_until = frame.right;
  for (size_t piece = 0; piece < area.pieces.size(); ++piece) {
    if (area.pieces[piece].kind == gate) free_until = std::min(free_until, placement.footprints[piece].at.x);
  }

  const double needed_left = caption_width + kFramePadding + kCaptionMargin - free_until;
  if (needed_left <= frame.left) return;
  frame.left = needed_left;
  // The right side grows too, so that the contents do not look pushed aside.
  frame.right = std::max(frame.right, needed_left + std::min(0.0, free_until));
}

}  // namespace

Frame frame_around(const Area& area, const Placement& placement, const Group& group, const Rect& caption,
                   Direction direction) {
  const uint32_t row_count = std::ranges::max(area.rows) + 1;
  Footprint footprint{.left = placement.left + kFramePadding,
                      .right = placement.right + kFramePadding,
                      .length = placement.length + padding_at(area, Piece::Kind::exit),
                      .tail = kShortestTail,
                      .importance = kBoxImportance * row_count};
  double lead = padding_at(area, Piece::Kind::entry);

  // The reader sees the caption at the top and the stack at the bottom. The direction says which upright side each is.
  const double caption_room = caption.height > 0 ? caption.height + kCaptionMargin : 0;
  const double stack_room = group.count > 1 ? kStackDepth : 0;
  switch (direction) {
    case Direction::down:
      lead += caption_room;
      footprint.length += stack_room;
      make_room_for_caption(footprint, area, placement, Piece::Kind::entry, caption.width);
      break;
    case Direction::up:
      lead += stack_room;
      footprint.length += caption_room;
      make_room_for_caption(footprint, area, placement, Piece::Kind::exit, caption.width);
      break;
    case Direction::right:
      footprint.left += caption_room;
      footprint.right += stack_room;
      footprint.length = std::max(footprint.length, caption.width + 2 * kFramePadding);
      break;
  }

  footprint.length += lead;
  return {footprint, lead};
}

}  // namespace mxviz::layout
