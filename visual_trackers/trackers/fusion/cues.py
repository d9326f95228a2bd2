"""The cues: named numbers that describe a candidate, in the order in which the evidence model takes them.

Each has a sign. 1 means that more of it never counts against a candidate, -1 that it never counts for one, and
0 that it is context, which may do either.
"""

CUES = {
    # The short-term tracker.
    'response': 1,
    'response_ratio': 1,
    'trusted_response': 1,
    'trusted_ratio': 1,
    'colour_contrast': 1,
    'colour_level': 1,
    'usual_contrast': 0,
    'motion_contrast': 1,
    'usual_motion': 0,
    'stalled': -1,
    'second_peak': -1,
    'offset': 0,
    # The outline.
    'outline': 1,
    'misfit': 0,
    'usual_outline': 0,
    # The templates.
    'template': 1,
    'early_template': 1,
    'template_margin': 1,
    'recent': 1,
    'change': -1,
    'detail': 1,
    # The identity signature.
    'identity': 1,
    'identity_gain': 1,
    'first_signature': 1,
    'signature': 1,
    'signature_margin': 1,
    'signature_change': -1,
    'lookalike': 0,
    # The distractors' tracks.
    'distractor': -1,
    'distractor_shape': -1,
    'distractor_colours': -1,
    'neighbour_shape': -1,
    'neighbour_colours': -1,
    # Motion.
    'distance': -1,
    'surprise': -1,
    'off_course': -1,
    'zoom': -1,
    'turn': -1,
    # The image's border.
    'inside': 1,
    'clearance': 1,
    # The situation, which is the same for all candidates.
    'expected_inside': 1,
    'time_lost': 0,
    'camera_shift': 0,
    'continuity': 0,
    'familiar': 1,
    'strange': -1,
    'light_change': 0,
    'noise': 0,
    'crossing': 0,
    'tallness': 0,
    'time_unsure': 0,
}
PLACES = {name: place for place, name in enumerate(CUES)}
