export const NewDescription = { template: "<div></div>" };
export const DescriptionTools = { template: "<div></div>" };
